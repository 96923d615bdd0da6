#include "ops/softmax/plan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/common/candidates.h"
#include "ops/common/cost.h"
#include "ops/softmax/contract.h"
#include "ops/softmax/mask.h"

namespace tilefuse::ops {
namespace {

using namespace contract::softmax;

/// Rows of the input that L1 holds: none, one, or a second that is read while the first is computed.
using KeptRows = std::uint32_t;

Constants constants_of(const SoftmaxProblem& problem) {
    return {.has_mask = flag(problem.mask.has_value()),
            .is_fp32 = flag(problem.input.format == DataFormat::Float32),
            .only_levels = flag(problem.levels_to.has_value())};
}

DataFormat output_format(const SoftmaxProblem& problem) { return problem.levels_to.value_or(problem.input.format); }

std::vector<TileBuffer> buffers_of(const SoftmaxProblem& problem, const Args& args, KeptRows kept) {
    constexpr DataFormat kFp32 = DataFormat::Float32;
    const std::uint32_t input_pages = kept == 0 ? 2 * kBlockTiles : kept * args.row_pages();
    return {
        {kInput, problem.input.format, input_pages, true},
        problem.mask ? TileBuffer{kMask, problem.mask->format, input_pages, true}
                     : TileBuffer{kMask, DataFormat::Float16_b, 1},
        {kWeights, kFp32, kept == 0 || problem.levels_to ? 1 : args.row_tiles, true},
        {kMaximum, kFp32, 1, true},
        {kSum, kFp32, 1, true},
        {kReciprocal, kFp32, 1, true},
        {kOutput, output_format(problem), 2 * kBlockTiles},
    };
}

double estimate_cycles(const SoftmaxProblem& problem, const Args& args, KeptRows kept, const Board& board) {
    const double tile_cycles = problem.levels_to ? 450 : 2000;
    const double sweeps = kept == 0 ? constants_of(problem).sweeps() : 1;
    const double reads = sweeps * (problem.mask ? 2 : 1) * cost::read(problem.input, board);
    const double compute = (kept == 0 ? 1.5 : 1) * tile_cycles * args.row_tiles * ceil_div(args.tile_rows, args.cores);
    return (kept == 1 ? reads + compute : std::max(reads, compute)) + cost::write(problem.input, board);
}

}  // namespace

Planned plan_softmax(const SoftmaxProblem& problem, const Target& target) {
    const Checks checks("softmax");
    const TensorSpec& input = problem.input;
    checks.tiled("x", input, {DataFormat::Float16_b, DataFormat::Float32});
    checks.that(std::isfinite(problem.scale), "the scale must be finite, but is {}", problem.scale);

    const Board& board = target.board;
    const auto [tile_rows, row_tiles] = input.page_grid();
    Args args{.grid_width = board.grid.x,
              .cores = ceil_div(tile_rows, ceil_div(tile_rows, board.core_count())),
              .tile_rows = tile_rows,
              .matrix_tile_rows = ceil_div(input.rows(), kTileSide),
              .row_tiles = row_tiles,
              .tail_columns = input.columns() % kTileSide,
              .scale_bits = std::bit_cast<std::uint32_t>(problem.scale),
              .mask = problem.mask ? mask_layout(checks, *problem.mask, input.shape) : contract::MaskLayout{}};
    const TensorSpec output{input.shape, output_format(problem), Layout::Tile, problem.memory};
    const auto cycles_of = [&](KeptRows kept) { return estimate_cycles(problem, args, kept, board); };
    const auto kept = fastest_that_fits<KeptRows>({2, 1, 0}, target, cycles_of, [&](KeptRows rows) {
        return l1_bytes_of(output, board) + bytes_of(buffers_of(problem, args, rows));
    });
    args.keeps_row = kept == 0 ? 0 : 1;

    PlanBuilder plan(problem.levels_to ? "level_mask" : "softmax", target, first_cores(args.cores, board.grid));
    plan.input(kInputSlot, input);
    if (problem.mask) {
        plan.input(kMaskSlot, *problem.mask);
    }
    plan.output(kOutputSlot, output);
    declare(plan, buffers_of(problem, args, kept));

    const Constants constants = constants_of(problem);
    plan.reader("softmax/kernels/reader.cpp").tensors({kInputSlot, kMaskSlot}).constants(constants).common_args(args);
    plan.writer("softmax/kernels/writer.cpp").tensors({kOutputSlot}).common_args(args);
    plan.compute("softmax/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .with_own_routines(input.format != DataFormat::Float32)
        .constants(constants)
        .common_args(args);
    return std::move(plan).finish(cycles_of(kept));
}

}  // namespace tilefuse::ops
