#include "ops/pool/plan.h"

#include <algorithm>
#include <limits>

#include "ops/common/candidates.h"
#include "ops/maximum/plan.h"
#include "ops/panes/panes.h"
#include "ops/rearrange/plan.h"

namespace tilefuse::ops {
namespace {

using namespace contract::pool;

Planned plan_pooling(const PoolProblem& problem, const Target& target) {
    if (problem.reduction == Reduction::Maximum && problem.output.format == DataFormat::Float16_b &&
        suits_panes(problem.windows.geometry)) {
        return plan_maximum(problem, target);
    }
    const Board& board = target.board;
    const DataFormat format = problem.output.format;
    const auto [tile_rows, row_tiles] = problem.output.page_grid();
    const bool has_weights = problem.reduction == Reduction::WeightedSum;
    const bool streams_weights = problem.reduction == Reduction::ExactWeightedSum;
    const bool has_factors = problem.inputs.size() > 1;

    Windows windows = problem.windows;
    contract::windows::Geometry& geometry = windows.geometry;
    geometry.row_tiles = row_tiles;
    geometry.faces = 2 * row_tiles;
    // Wide groups share the work of finding the runs, unless they would leave processors idle.
    const bool is_small = std::uint64_t{tile_rows} * row_tiles <= kProcessors * board.core_count();
    geometry.group_faces = 2 * (is_small ? 1 : kGroupTiles);
    geometry.fill_word =
        problem.reduction == Reduction::Maximum ? fill_word_of(-std::numeric_limits<float>::infinity(), format) : 0;
    const std::uint32_t free_bytes = target.l1_bytes - std::min(l1_bytes_of(problem.output, board), target.l1_bytes);
    const std::uint32_t cache_tiles = windows.size_cache(format, free_bytes / (4 * kProcessors));
    const std::uint32_t staging_tiles = windows.size_batch(format, free_bytes / (12 * kProcessors));
    const std::uint32_t units = tile_rows * geometry.groups();
    const Args args{
        .grid_width = board.grid.x,
        .cores = std::min(board.core_count(), ceil_div(units, kProcessors)),
        .tile_rows = tile_rows,
        .factor_rows = has_weights ? problem.inputs.back().page_grid()[0] : flag(has_factors && !streams_weights),
        .geometry = geometry};

    PlanBuilder plan(problem.name, target, first_cores(args.cores, board.grid));
    plan.input(kImageSlot, problem.inputs.front());
    if (has_factors) {
        plan.input(kFactorSlot, problem.inputs.back());
    }
    plan.output(kOutputSlot, problem.output);
    plan.tiles(kUnit, format, 1);
    for (std::uint32_t processor = 0; processor < kProcessors; ++processor) {
        const DataFormat factors = has_factors ? problem.inputs.back().format : format;
        const std::vector<TileBuffer> buffers{
            {buffer_of(kTaps, processor), format, 2 * kChunkPages, !has_weights},
            {buffer_of(kFactors, processor), factors,
             streams_weights ? kChunkPages
                             : std::max(args.factor_rows, 1U) * kGroupTiles * (args.factor_rows > 2 ? 1 : 2),
             !has_weights},
            {buffer_of(kResults, processor), format, 2 * kGroupTiles},
            {buffer_of(kCache, processor), format, cache_tiles},
            {buffer_of(kStaging, processor), format, staging_tiles}};
        declare(plan, buffers);
        plan.data_movement("pool/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({kImageSlot, kFactorSlot, kOutputSlot})
            .constants(MoverConstants{problem.reduction, processor})
            .common_args(args);
    }
    const bool spreads_factors =
        problem.reduction == Reduction::ExactWeightedSum || problem.reduction == Reduction::ScaledSum;
    plan.compute("pool/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .for_small_code()
        .with_own_routines(spreads_factors || problem.epilogue.has_own_routines())
        .constants(ComputeConstants{problem.reduction, problem.epilogue.routine, flag(format == DataFormat::Float32)})
        .common_args(args)
        .more_common_args(problem.epilogue.scalars);
    const double tiles = static_cast<double>(problem.output.page_count()) * geometry.taps();
    return std::move(plan).finish(tiles * windows.tile_cycles().in_turn() / (kProcessors * args.cores));
}

}  // namespace

Operand add_pooling(Lowering& lowering, const Operand& x, const Pooling& pooling) {
    std::vector<Stored> inputs{lowering.place(x, Arrangement::pixels())};
    Checks(pooling.name).tiled("the input", inputs.front().spec, {DataFormat::Float16_b, DataFormat::Float32});
    const Shape shape = output_shape(pooling.windows, x.shape()[1]);
    const TensorSpec output = lowering.activation(Arrangement::pixels().stored_shape(shape));
    if (pooling.factors) {
        const bool are_scales = pooling.reduction == Reduction::ScaledSum;
        inputs.push_back(lowering.upload({pooling.factors->shape(), are_scales ? DataFormat::Float32 : output.format},
                                         *pooling.factors));
    }
    const bool is_exact = pooling.reduction == Reduction::WeightedSum && output.format == DataFormat::Float32;
    const PoolProblem problem{.name = pooling.name,
                              .reduction = is_exact ? Reduction::ExactWeightedSum : pooling.reduction,
                              .windows = pooling.windows,
                              .epilogue = compile_epilogue(pooling.epilogue, output.format)};
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        PoolProblem placed = problem;
        placed.inputs = specs;
        placed.output = outputs.front();
        return cached_plan(plan_pooling, placed, target);
    };
    return lowering.result(lowering.computed(lowering.add_step(std::move(inputs), {output}, planner).front()), shape,
                           Arrangement::pixels());
}

}  // namespace tilefuse::ops
