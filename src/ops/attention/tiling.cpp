#include "ops/attention/tiling.h"

#include <algorithm>
#include <array>

#include "ops/common/cost.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

constexpr DataFormat kBf16 = DataFormat::Float16_b;
constexpr DataFormat kFp32 = DataFormat::Float32;

constexpr std::array<std::uint32_t, 7> kChunkLimits = {32, 24, 16, 8, 4, 2, 1};
constexpr std::array<std::uint32_t, 3> kPassLimits = {16, 4, 1};

std::uint32_t rounds_per_group(const AttentionSizes& sizes, const AttentionTiling& tiling) {
    return ceil_div(sizes.batches * sizes.heads * tiling.head_rounds, tiling.groups);
}

/// One core's cycles for one round against all keys.
double round_cycles(const AttentionProblem& problem, const AttentionSizes& sizes, const AttentionTiling& tiling) {
    const bool is_fp32 = problem.query.format == kFp32;
    const double accurate_exp = is_fp32 ? 1100 : 620;
    const double exp = problem.approximate ? 180 : accurate_exp;
    const double products = sizes.head_tiles() * cost::tile_product(sizes.fidelity);
    const double tile = std::max(products, cost::tile_move(kFp32)) + exp + (problem.mask ? 90 : 0);
    // Of the matrix unit's other work, the exponentials of one section of DEST hide a part.
    const double exposed = std::max(0.0, tiling.chunk_tiles * (1.5 * products + 55) - 2 * 4 * exp);
    const double chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    const double step = 900 + exposed + (sizes.scale == 1 ? 0 : 250.0 * sizes.head_tiles());
    return sizes.key_tiles() * tile + chunks * step + (chunks - 1) * (accurate_exp + 300) + 500.0 * sizes.head_tiles();
}

/// Compute starts once the first chunk of K is there. From then on the slowest of compute, memory and a sender's link
/// sets the pace.
double estimate_cycles(const AttentionProblem& problem, const AttentionSizes& sizes, const AttentionTiling& tiling,
                       const Board& board) {
    const double rounds = rounds_per_group(sizes, tiling);
    const double members = tiling.group.x * tiling.group.y;
    const double row_bytes = sizes.head_tiles() * tile_bytes(problem.query.format);
    const double mask_bytes = problem.mask ? tile_bytes(problem.mask->format) : 0;
    const auto fetch_cycles = [&](double shared_bytes, double own_bytes) {
        const double link = cost::link(shared_bytes * (members > 1 ? 2 : 1) + own_bytes);
        return std::max(link, cost::dram_read(tiling.groups * (shared_bytes + members * own_bytes), board));
    };

    const double passes = std::max(rounds / tiling.pass_rounds, 1 + (rounds - 1) / tiling.head_rounds);
    const double chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    const double first_fetch =
        fetch_cycles(tiling.chunk_tiles * row_bytes, row_bytes + tiling.chunk_tiles * mask_bytes);
    const double all_fetches = fetch_cycles(passes * 2 * sizes.key_tiles() * row_bytes,
                                            rounds * ((chunks + 1) * row_bytes + sizes.key_tiles() * mask_bytes));
    const double compute = rounds * round_cycles(problem, sizes, tiling);
    return std::max(first_fetch + compute, all_fetches + compute / (rounds * chunks));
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
    const bool scales = sizes.scale != 1;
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
        {kOnes, kBf16, 1},
        {kZeros, scores, 1},
        {kOutput, sizes.output.format, 2 * round_up(row, kSliceTiles) * terms},
        {kBiasColumns, kBf16, 1},
    };
    if (scales) {
        buffers.push_back({kScaledQuery, is_fp32 ? kFp32 : kBf16, row});
    }
    if (problem.mask) {
        buffers.push_back({kLowest, scores, 1});
    }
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
