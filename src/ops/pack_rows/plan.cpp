#include "ops/pack_rows/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/pack_rows/contract.h"

namespace tilefuse::ops {
namespace {

namespace packing = contract::packing;

struct PackingProblem {
    TensorSpec input;
    TensorSpec output;

    bool operator==(const PackingProblem&) const = default;
};

Planned plan_packing(const PackingProblem& problem, const Target& target) {
    const Board& board = target.board;
    packing::Args args{.grid_width = board.grid.x,
                       .tile_rows = problem.input.page_grid()[0],
                       .rows = problem.input.rows(),
                       .columns = problem.input.columns()};
    args.cores = std::min(board.core_count(), args.units());

    PlanBuilder plan("pack_rows", target, first_cores(args.cores, board.grid));
    plan.input(packing::kInputSlot, problem.input);
    plan.output(packing::kOutputSlot, problem.output);
    for (std::uint32_t processor = 0; processor < packing::kProcessors; ++processor) {
        plan.tiles(processor, problem.output.format, 2 * packing::kPackedTiles);
        plan.data_movement("pack_rows/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({packing::kInputSlot, packing::kOutputSlot})
            .constants(packing::Constants{processor})
            .common_args(args);
    }
    return std::move(plan).finish(cost::read(problem.input, board) + cost::write(problem.output, board));
}

}  // namespace

std::optional<Stored> add_packed_rows(Lowering& lowering, const Stored& source, double reads) {
    // Of a bank of DRAM, for one short read.
    constexpr double kRequestCycles = 18;
    const Board& board = lowering.target().board;
    const auto [tile_rows, row_tiles] = source.spec.page_grid();
    const std::uint32_t groups = ceil_div(row_tiles, packing::kPackedTiles);
    const TensorSpec packed{{tile_rows * kTileSide, groups * packing::kPackedTiles * kTileSide}, source.spec.format};
    const double saved = reads * (row_tiles - groups) * kRequestCycles / board.dram_banks;
    if (saved < cost::read(source.spec, board) + cost::write(packed, board) + 2 * cost::kLaunch) {
        return std::nullopt;
    }
    const auto planner = [](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_packing, {specs.front(), outputs.front()}, target);
    };
    return lowering.add_shared_step("pack_rows", source, packed, planner);
}

}  // namespace tilefuse::ops
