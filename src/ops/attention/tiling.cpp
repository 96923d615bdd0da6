#include "ops/attention/tiling.h"

#include <algorithm>
#include <array>

#include "ops/common/cost.h"
#include "tilefuse/core/board_timing.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

constexpr DataFormat kBf16 = DataFormat::Float16_b;
constexpr DataFormat kFp32 = DataFormat::Float32;

constexpr std::array<std::uint32_t, 8> kChunkLimits = {32, 24, 20, 16, 8, 4, 2, 1};
constexpr std::array<std::uint32_t, 3> kPassLimits = {16, 4, 1};

std::uint32_t rounds_per_group(const AttentionSizes& sizes, const AttentionTiling& tiling) {
    return ceil_div(sizes.batches * sizes.heads * tiling.head_rounds, tiling.groups);
}

/// One core's cycles for one round against all keys: the pack thread's work, and what it waits for.
double round_cycles(const AttentionProblem& problem, const AttentionSizes& sizes, const AttentionTiling& tiling) {
    constexpr double kStepCycles = 450;
    constexpr double kRowReduceCycles = 49;
    constexpr double kDivisionCycles = 900;
    const bool is_fp32 = problem.query.format == kFp32;
    const auto exp_cycles = [](chip::SfpuMode mode) { return chip::sfpu_tile_cycles("exp", mode); };
    const double accurate_exp = exp_cycles(is_fp32 ? chip::SfpuMode::Fp32 : chip::SfpuMode::Bf16);
    const double exp = (problem.approximate ? exp_cycles(chip::SfpuMode::Approximate) : accurate_exp) +
                       cost::tile_move(is_fp32 ? kFp32 : kBf16);
    const double product = cost::tile_product(sizes.fidelity);
    const double score = std::max(sizes.head_tiles() * product + (problem.mask ? 50 : 10), cost::tile_move(kFp32));

    // A section of exponentials hides the next maximum, and another the weighted sum of all keys but the last.
    const double slices = ceil_div(sizes.head_tiles(), kSliceTiles);
    const double weighted_key =
        sizes.head_tiles() * product + slices * (product + chip::kMatmulBlockCallCycles + chip::kMatmulTileCallCycles);
    const double section = chip::dest_tiles(true, false);
    const double chunk = tiling.chunk_tiles;
    const double hidden = std::min(std::max(0.0, chunk - section) * weighted_key / slices, section * exp);
    const double exposed = chunk * weighted_key - hidden + std::max(0.0, chunk * kRowReduceCycles - section * exp);

    const double scaling =
        sizes.scaling == Scaling::None ? 0 : (sizes.scaling == Scaling::Any ? 250.0 : 80.0) * sizes.head_tiles();
    const double carrying = is_fp32 ? 2 * accurate_exp + hidden : accurate_exp;
    const double chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    return sizes.key_tiles() * (score + exp) + chunks * (kStepCycles + exposed + scaling) + (chunks - 1) * carrying +
           slices * kDivisionCycles;
}

/// Compute starts once the first chunk of K is there. From then on the slowest of compute, memory and a sender's link
/// sets the pace.
double estimate_cycles(const AttentionProblem& problem, const AttentionSizes& sizes, const AttentionTiling& tiling,
                       const Board& board) {
    const double rounds = rounds_per_group(sizes, tiling);
    const double members = tiling.group.x * tiling.group.y;
    const double row_bytes = sizes.head_tiles() * tile_bytes(problem.query.format);
    const double mask_sharers = tiling.shares_mask ? tiling.groups : 1;
    const double mask_bytes = problem.mask ? tile_bytes(problem.mask->format) / mask_sharers : 0;
    const auto fetch_cycles = [&](double shared_bytes, double own_bytes) {
        const double link = cost::link(shared_bytes * (members > 1 ? 2 : 1) + own_bytes);
        return std::max(link,
                        cost::read(problem.key.memory, tiling.groups * (shared_bytes + members * own_bytes), board));
    };

    const double passes = std::max(rounds / tiling.pass_rounds, 1 + (rounds - 1) / tiling.head_rounds);
    const double chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    // The first exponential waits for the scores of two steps.
    const double first_tiles =
        tiling.pass_rounds == 1 ? std::min(2 * tiling.chunk_tiles, sizes.key_tiles()) : tiling.chunk_tiles;
    const double first_fetch = fetch_cycles(first_tiles * row_bytes, row_bytes + first_tiles * mask_bytes);
    const double all_fetches = fetch_cycles(passes * 2 * sizes.key_tiles() * row_bytes,
                                            rounds * ((chunks + 1) * row_bytes + sizes.key_tiles() * mask_bytes));
    const double compute = rounds * round_cycles(problem, sizes, tiling);
    // Multicasts that start together hold each other up while they reserve their paths.
    const double contention = members > 1 ? 40.0 * tiling.groups : 0;
    return contention + std::max(first_fetch + compute, all_fetches + compute / (rounds * chunks));
}

bool can_share_mask(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board) {
    const bool are_rows = tiling.group.y == 1 && 2 * tiling.group.x > board.grid.x;
    const bool are_columns = tiling.group.x == 1 && tiling.groups <= board.grid.x;
    return sizes.mask.axes == 0 && sizes.batches * sizes.heads % tiling.groups == 0 && (are_rows || are_columns);
}

/// Takes as few groups as keep the longest run of rounds the shortest.
AttentionTiling tiling_for(const AttentionSizes& sizes, const Board& board, CoreCoord group, std::uint32_t chunk_limit,
                           std::uint32_t pass_limit) {
    const auto even_parts = [](std::uint32_t total, std::uint32_t limit) {
        return ceil_div(total, ceil_div(total, limit));
    };
    AttentionTiling tiling{.group = group, .head_rounds = ceil_div(sizes.query_tiles(), group.x * group.y)};
    tiling.groups = even_parts(sizes.batches * sizes.heads * tiling.head_rounds,
                               (board.grid.x / group.x) * (board.grid.y / group.y));
    tiling.chunk_tiles = even_parts(sizes.key_tiles(), chunk_limit);
    const std::uint32_t most_rounds = std::min(tiling.head_rounds, rounds_per_group(sizes, tiling));
    // With a single chunk, rounds carry nothing, so a pass may be as long as it likes.
    tiling.pass_rounds = tiling.chunk_tiles == sizes.key_tiles() ? most_rounds : even_parts(most_rounds, pass_limit);
    return tiling;
}

}  // namespace

std::vector<TileBuffer> buffers_of(const AttentionProblem& problem, const AttentionSizes& sizes,
                                   const AttentionTiling& tiling) {
    const DataFormat format = problem.query.format;
    const bool is_fp32 = format == kFp32;
    const DataFormat scores = problem.approximate ? kBf16 : kFp32;
    const bool scales = sizes.scaling != Scaling::None;
    const std::uint32_t row = sizes.head_tiles();
    const std::uint32_t chunk = tiling.chunk_tiles;
    const bool carries = chunk < sizes.key_tiles();
    // What is read for one step only needs no second copy if there is no second step.
    const std::uint32_t depth = carries || rounds_per_group(sizes, tiling) > 1 ? 2 : 1;
    const std::uint32_t terms = problem.split ? 2 : 1;

    std::vector<TileBuffer> buffers = {
        {kQuery, format, (depth + 1) * row, scales},
        {kKeys, format, depth * chunk * row},
        {kValues, format, depth * chunk * row},
        problem.mask ? TileBuffer{kMask, problem.mask->format, depth * chunk} : TileBuffer{kMask, kBf16, 1},
        {kEvenScores, scores, chunk},
        {kOddScores, scores, depth > 1 ? chunk : 1},
        {kMaximum, scores, 2},
        {kWeights, is_fp32 ? kFp32 : kBf16, chunk},
        {kRunningMaximum, scores, carries ? tiling.pass_rounds : 1},
        {kCorrection, kFp32, 1, is_fp32},
        {kPartial, kFp32, carries ? tiling.pass_rounds * ceil_div(row, kSliceTiles) * kPartialTiles : 1, is_fp32},
        {kOnes, scores, 1},  // a row reduction cuts its result to the format of this tile
        {kZeros, scores, 1},
        {kOutput, sizes.output.format, 2 * round_up(row, kSliceTiles) * terms},
        // These are there even if unused, so that fewer variants of the reader and the writer need compiling.
        {kScaledQuery, is_fp32 ? kFp32 : kBf16, row},
        {kScale, kBf16, 1},
        {kLowest, scores, 1},
        {kBiasColumns, kBf16, 1},
    };
    if (problem.split) {
        buffers.push_back({kUnsplit, kFp32, kSliceTiles, true});
        buffers.push_back({kRounded, sizes.output.format, kSliceTiles});
    }
    return buffers;
}

AttentionTiling choose_tiling(const AttentionProblem& problem, const AttentionSizes& sizes, const Target& target) {
    const Board& board = target.board;
    std::vector<AttentionTiling> tilings;
    for (std::uint32_t height = 1; height <= board.grid.y; ++height) {
        for (std::uint32_t width = 1; width <= board.grid.x && width * height <= sizes.query_tiles(); ++width) {
            for (const std::uint32_t chunk_limit : kChunkLimits) {
                for (const std::uint32_t pass_limit : kPassLimits) {
                    AttentionTiling tiling = tiling_for(sizes, board, {width, height}, chunk_limit, pass_limit);
                    tiling.shares_mask = problem.mask && can_share_mask(sizes, tiling, board);
                    tiling.estimated_cycles = estimate_cycles(problem, sizes, tiling, board);
                    tilings.push_back(tiling);
                }
            }
        }
    }
    const std::uint64_t output_bytes = l1_bytes_of(sizes.output, board);
    return fastest_that_fits(
        tilings, target, [](const AttentionTiling& tiling) { return tiling.estimated_cycles; },
        [&](const AttentionTiling& tiling) { return output_bytes + bytes_of(buffers_of(problem, sizes, tiling)); });
}

}  // namespace tilefuse::ops
