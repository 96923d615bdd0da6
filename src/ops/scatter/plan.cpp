#include "ops/scatter/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/device/row_span.h"
#include "ops/rearrange/plan.h"
#include "ops/reduce/plan.h"

namespace tilefuse::ops {
namespace {

namespace rows = contract::scatter;

struct ScatterProblem {
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    contract::Function fold{};

    bool operator==(const ScatterProblem&) const = default;
};

Planned plan_scatter(const ScatterProblem& problem, const Target& target) {
    constexpr double kScanCycles = 5;
    const Board& board = target.board;
    const TensorSpec& output = problem.output;
    const bool replaces = problem.fold == contract::Function::Copy;
    rows::Args args{.grid_width = board.grid.x,
                    .rows = output.rows(),
                    .faces = ceil_div(output.columns(), kFaceSide),
                    .updates = problem.inputs[rows::kUpdateSlot].rows(),
                    .fill_word = fill_word_of(neutral_of(problem.fold), output.format)};
    args.cores = std::min(board.core_count(), args.units());

    PlanBuilder plan("index_reduce", target, first_cores(args.cores, board.grid));
    for (std::uint32_t slot = 0; slot < problem.inputs.size(); ++slot) {
        plan.input(slot, problem.inputs[slot]);
    }
    plan.output(rows::kOutputSlot, output);
    for (std::uint32_t processor = 0; processor < rows::kProcessors; ++processor) {
        const auto own = [&](rows::Buffer buffer) { return buffer_of(buffer, processor); };
        plan.exact_tiles(own(rows::kBlocks), output.format, 4 * rows::kGroupTiles);
        if (!replaces) {
            plan.pages(own(rows::kWords), rows::kWordBytes, 4);
            plan.tiles(own(rows::kResults), output.format, 2 * rows::kGroupTiles);
        }
        plan.tiles(own(rows::kSpare), output.format,
                   1 + ceil_div(rows::kGroupTiles * kTileSide * contract::row_span_bytes(output.page_bytes()),
                                output.page_bytes()));
        plan.tiles(own(rows::kIndices), DataFormat::Float32, 2);
        plan.pages(own(rows::kLists), rows::kWordBytes, ceil_div(rows::kListBytes, rows::kWordBytes));
        plan.data_movement("scatter/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({rows::kMatrixSlot, rows::kIndexSlot, rows::kUpdateSlot, rows::kOutputSlot})
            .constants(rows::Constants{problem.fold, processor})
            .common_args(args);
    }
    if (!replaces) {
        plan.compute("scatter/kernels/compute.cpp", {.fp32_dest_acc_en = true})
            .for_small_code()
            .constants(rows::Constants{problem.fold, 0})
            .common_args(args);
    }
    return std::move(plan).finish(kScanCycles * args.updates + cost::read(problem.inputs[rows::kMatrixSlot], board) +
                                  2 * cost::read(problem.inputs[rows::kUpdateSlot], board) +
                                  cost::write(output, board));
}

}  // namespace

Stored add_scatter(Lowering& lowering, const Stored& matrix, const Stored& indices, const Stored& updates,
                   contract::Function fold) {
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_scatter, {specs, outputs.front(), fold}, target);
    };
    return lowering.add_step({matrix, indices, updates}, {{matrix.spec.shape, matrix.spec.format}}, planner).front();
}

}  // namespace tilefuse::ops
