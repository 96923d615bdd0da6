#include "ops/attention/tiling.h"

#include <algorithm>
#include <array>
#include <set>

#include "ops/attention/estimate.h"

namespace tilefuse::ops {
namespace {

using namespace contract::attention;

constexpr DataFormat kBf16 = DataFormat::Float16_b;
constexpr DataFormat kFp32 = DataFormat::Float32;

constexpr std::uint32_t kWideTiles = 4 * kSliceTiles;
constexpr std::array<std::uint32_t, 8> kChunkLimits = {32, 24, 20, 16, 8, 4, 2, 1};
constexpr std::array<std::uint32_t, 3> kPassLimits = {16, 4, 1};

std::uint32_t even_parts(std::uint32_t total, std::uint32_t limit) { return ceil_div(total, ceil_div(total, limit)); }

/// Except in fp32, each chunk rounds what a round carries. Where that starts to show, a longer chunk is worth some
/// time.
double rounding_penalty(const AttentionProblem& problem, const AttentionSizes& sizes, const AttentionTiling& tiling) {
    constexpr double kHarmlessChunks = 16;
    const double chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    return problem.query.format == kFp32 || problem.precise ? 1 : std::max(1.0, chunks / kHarmlessChunks);
}

bool can_share_mask(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board) {
    const bool are_rows = tiling.group.y == 1 && 2 * tiling.group.x > board.grid.x;
    const bool are_columns = tiling.group.x == 1 && tiling.groups <= board.grid.x;
    return sizes.mask.axes == 0 && sizes.matrices() % tiling.groups == 0 && (are_rows || are_columns);
}

/// Adds the ways to cut the keys and the passes, for groups that are set.
void add_tilings(const AttentionSizes& sizes, AttentionTiling tiling, std::vector<AttentionTiling>& tilings) {
    const std::uint32_t longest_pass = std::min(tiling.head_rounds, tiling.most_rounds);
    for (const std::uint32_t chunk_limit : kChunkLimits) {
        tiling.chunk_tiles = even_parts(sizes.key_tiles(), chunk_limit);
        for (const std::uint32_t pass_limit : kPassLimits) {
            // With a single chunk, rounds carry nothing, so a pass may be as long as it likes.
            tiling.pass_rounds =
                tiling.chunk_tiles == sizes.key_tiles() ? longest_pass : even_parts(longest_pass, pass_limit);
            tilings.push_back(tiling);
        }
    }
}

/// For each size of group, the fewest groups that keep the longest run of rounds the shortest. And the most, which
/// leave the fewest cores with a run that long.
std::vector<AttentionTiling> unassisted_tilings(const AttentionProblem& problem, const AttentionSizes& sizes,
                                                const Board& board) {
    std::vector<AttentionTiling> tilings;
    for (std::uint32_t height = 1; height <= board.grid.y; ++height) {
        for (std::uint32_t width = 1; width <= board.grid.x && width * height <= sizes.query_tiles(); ++width) {
            AttentionTiling tiling{.group = {width, height},
                                   .head_rounds = ceil_div(sizes.query_tiles(), width * height)};
            const std::uint32_t rounds = sizes.matrices() * tiling.head_rounds;
            const std::uint32_t most_groups = std::min(rounds, (board.grid.x / width) * (board.grid.y / height));
            tiling.most_rounds = ceil_div(rounds, most_groups);
            for (const std::uint32_t groups : std::set{ceil_div(rounds, tiling.most_rounds), most_groups}) {
                tiling.groups = groups;
                tiling.shares_mask = problem.mask && can_share_mask(sizes, tiling, board);
                add_tilings(sizes, tiling, tilings);
            }
        }
    }
    return tilings;
}

DataFormat scores_format(const AttentionProblem& problem) { return problem.approximate ? kBf16 : kFp32; }
DataFormat weights_format(const AttentionProblem& problem) { return problem.query.format == kFp32 ? kFp32 : kBf16; }

/// What is read for one step only needs no second copy if there is no second step.
std::uint32_t depth_of(const AttentionSizes& sizes, const AttentionTiling& tiling) {
    return tiling.chunk_tiles < sizes.key_tiles() || tiling.most_rounds > 1 ? 2 : 1;
}

/// Those that only kernels/compute.cpp uses.
std::vector<TileBuffer> pipeline_buffers(const AttentionProblem& problem, const AttentionSizes& sizes,
                                         const AttentionTiling& tiling) {
    const bool is_fp32 = problem.query.format == kFp32;
    const DataFormat scores = scores_format(problem);
    const std::uint32_t chunk = tiling.chunk_tiles;
    const bool carries = chunk < sizes.key_tiles();
    const std::uint32_t depth = depth_of(sizes, tiling);
    std::vector<TileBuffer> buffers = {
        {kEvenScores, scores, chunk},
        {kOddScores, scores, depth > 1 ? chunk : 1},
        {kMaximum, scores, 2},
        {kWeights, weights_format(problem), depth * chunk},
        {kRunningMaximum, scores, carries ? tiling.pass_rounds : 1},
        {kCorrection, kFp32, depth, is_fp32},
        {kPartial, kFp32, carries ? tiling.pass_rounds * sizes.slices() * kPartialTiles : 1, is_fp32},
        {kOnes, scores, 1},  // a row reduction cuts its result to the format of this tile
        {kZeros, scores, 1},
        {kLeastSum, scores, 1},
        {kScaledQuery, weights_format(problem), sizes.head_tiles()},
        {kScale, kBf16, 1},
        {kLowest, scores, 1},
    };
    if (is_fp32) {
        buffers.push_back({kCorrected, kFp32, carries ? sizes.slices() * kPartialTiles : 1, true});
    }
    return buffers;
}

/// Those that only kernels/precise.cpp uses.
std::vector<TileBuffer> precise_buffers(const AttentionSizes& sizes, const AttentionTiling& tiling) {
    return {
        {kEvenScores, kFp32, tiling.chunk_tiles, true},
        {kMaximum, kFp32, 2, true},
        {kCorrection, kFp32, 1, true},
        {kPartial, kFp32, 2 * (1 + sizes.head_tiles()), true},
        {kLeftTerms, kFp32, 2 * kPreciseTerms},
        {kRightTerms, kFp32, 2 * kPreciseTerms * kSectionTiles},
        {kCombs, kBf16, 1},
        {kCombed, kFp32, kGroupSize},
    };
}

}  // namespace

Schedule schedule_of(const AttentionSizes& sizes, const AttentionTiling& tiling) {
    // About this many reads on the whole chip keep memory busy. More only starve the senders that are far from it.
    constexpr std::uint32_t kChipReadsInFlight = 440;
    const Assistance& assistance = tiling.assistance;
    const std::uint32_t chunks = ceil_div(sizes.key_tiles(), tiling.chunk_tiles);
    return {.heads = sizes.heads,
            .head_tiles = sizes.head_tiles(),
            .query_tiles = sizes.query_tiles(),
            .key_tiles = sizes.key_tiles(),
            .tail_keys = sizes.keys % kTileSide,
            .chunk_tiles = tiling.chunk_tiles,
            .head_rounds = tiling.head_rounds,
            .pass_rounds = tiling.pass_rounds,
            .top_half_row = ceil_div(sizes.queries, kFaceSide) / 2,
            .reads_in_flight = ceil_div(kChipReadsInFlight, tiling.groups),
            .assisted_steps = {(tiling.most_rounds - assistance.rounds) * chunks, assistance.rounds * chunks},
            .share_tiles = assistance.share_tiles,
            .share_slots = assistance.share_slots()};
}

std::vector<TileBuffer> buffers_of(const AttentionProblem& problem, const AttentionSizes& sizes,
                                   const AttentionTiling& tiling) {
    const DataFormat format = problem.query.format;
    const bool is_exact = problem.precise;
    const std::uint32_t row = sizes.head_tiles();
    const std::uint32_t chunk = tiling.chunk_tiles;
    const std::uint32_t depth = depth_of(sizes, tiling);
    const std::uint32_t shared_tiles = std::max(tiling.assistance.share_slots() * tiling.assistance.share_tiles, 1U);
    // A wide head needs the room more than it needs slack before and after compute.
    const bool is_wide = row > kWideTiles;
    const std::uint32_t terms = problem.split ? 2 : 1;

    std::vector<TileBuffer> buffers = {
        {kQuery, format, (is_wide ? depth : depth + 1) * row, is_exact || sizes.scaling != Scaling::None},
        {kKeys, format, depth * chunk * row, is_exact},
        {kValues, format, depth * chunk * (row + sizes.slices()), is_exact},
        {kValueOnes, format, 1},
        problem.mask ? TileBuffer{kMask, problem.mask->format, depth * chunk, is_exact} : TileBuffer{kMask, kBf16, 1},
        {kOutput, sizes.output.format, (is_wide ? kWideTiles : 2 * round_up(row, kSliceTiles)) * terms},
        // These are there even if unused, so that fewer variants of the reader and the writer need compiling.
        {kExponents, scores_format(problem), shared_tiles, true},
        {kPowers, weights_format(problem), shared_tiles},
        {kBiasColumns, kBf16, 1},
    };
    std::ranges::copy(problem.precise ? precise_buffers(sizes, tiling) : pipeline_buffers(problem, sizes, tiling),
                      std::back_inserter(buffers));
    if (problem.split) {
        buffers.push_back({kUnsplit, kFp32, kSliceTiles, true});
        buffers.push_back({kRounded, sizes.output.format, kSliceTiles});
    }
    return buffers;
}

AttentionTiling choose_tiling(const AttentionProblem& problem, const AttentionSizes& sizes, const Target& target) {
    const Board& board = target.board;
    const AttentionEstimator estimator(problem, sizes, board);
    std::vector<AttentionTiling> tilings;
    for (AttentionTiling tiling : unassisted_tilings(problem, sizes, board)) {
        if (problem.precise && tiling.chunk_tiles < sizes.key_tiles()) {
            tiling.pass_rounds = 1;
        }
        tiling.estimated_cycles = estimator.cycles(tiling);
        tilings.push_back(tiling);
        tiling.assistance = problem.shares_exponentials && !problem.precise
                                ? assistance_for(sizes, tiling, board, estimator)
                                : Assistance{};
        if (tiling.assistance.clients > 0) {
            tiling.estimated_cycles = estimator.cycles(tiling);
            tilings.push_back(tiling);
        }
    }
    const std::uint64_t output_bytes = l1_bytes_of(sizes.output, board);
    return fastest_that_fits(
        tilings, target,
        [&](const AttentionTiling& tiling) {
            return tiling.estimated_cycles * rounding_penalty(problem, sizes, tiling);
        },
        [&](const AttentionTiling& tiling) { return output_bytes + bytes_of(buffers_of(problem, sizes, tiling)); });
}

}  // namespace tilefuse::ops
