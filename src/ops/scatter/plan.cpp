#include "ops/scatter/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "ops/common/cost.h"
#include "ops/device/row_span.h"
#include "ops/pack_rows/plan.h"
#include "ops/rearrange/plan.h"
#include "ops/reduce/plan.h"

namespace tilefuse::ops {
namespace {

namespace rows = contract::scatter;

rows::Buckets buckets_of(std::uint32_t row_count) {
    rows::Buckets buckets{row_count, 5};
    while (buckets.count() > rows::kMostBuckets) {
        ++buckets.shift;
    }
    return buckets;
}

struct SortProblem {
    TensorSpec table;
    TensorSpec sorted;
    std::uint32_t row_count = 0;
    std::uint32_t updates = 0;

    bool operator==(const SortProblem&) const = default;
};

Planned plan_sort(const SortProblem& problem, const Target& target) {
    constexpr double kIndexCycles = 60;
    const Board& board = target.board;
    const rows::SortArgs args{.grid_width = board.grid.x,
                              .cores = std::min(board.core_count(), problem.table.page_count()),
                              .buckets = buckets_of(problem.row_count),
                              .updates = problem.updates};
    PlanBuilder plan("sort_indices", target, first_cores(args.cores, board.grid));
    plan.input(rows::kTableSlot, problem.table);
    plan.output(rows::kSortedSlot, problem.sorted);
    for (std::uint32_t processor = 0; processor < rows::kProcessors; ++processor) {
        plan.pages(processor, rows::kChunkBytes, 3);
        plan.data_movement("scatter/kernels/sort.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({rows::kTableSlot, rows::kSortedSlot})
            .constants(rows::SortConstants{processor})
            .common_args(args);
    }
    return std::move(plan).finish(kIndexCycles * problem.updates / args.cores);
}

/// Scatters at the same indices share it.
Stored add_sort(Lowering& lowering, const Stored& table, std::uint32_t row_count, std::uint32_t updates) {
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_sort, {specs.front(), outputs.front(), row_count, updates}, target);
    };
    const TensorSpec sorted{{table.spec.page_count() * kTileSide, 2 * kTileSide}, DataFormat::UInt32};
    return lowering.add_shared_step(fmt::format("sort {} among {}", updates, row_count), table, sorted, planner);
}

struct ScatterProblem {
    /// In the order of their slots.
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    contract::Function fold{};
    bool is_packed = false;
    std::uint32_t matrix_word = 0;

    bool operator==(const ScatterProblem&) const = default;
};

Planned plan_scatter(const ScatterProblem& problem, const Target& target) {
    const Board& board = target.board;
    const TensorSpec& output = problem.output;
    const bool replaces = problem.fold == contract::Function::Copy;
    rows::Args args{.grid_width = board.grid.x,
                    .buckets = buckets_of(output.rows()),
                    .faces = ceil_div(output.columns(), kFaceSide),
                    .chunks = problem.inputs[rows::kIndexSlot].page_count() / 2,
                    .fill_word = fill_word_of(neutral_of(problem.fold), output.format),
                    .has_matrix = flag(problem.inputs.size() > rows::kMatrixSlot),
                    .matrix_word = problem.matrix_word};
    args.cores = std::min(board.core_count(), args.units());

    PlanBuilder plan("index_reduce", target, first_cores(args.cores, board.grid));
    for (std::uint32_t slot = 0; slot < problem.inputs.size(); ++slot) {
        plan.input(slot, problem.inputs[slot]);
    }
    plan.output(rows::kOutputSlot, output);
    for (std::uint32_t processor = 0; processor < rows::kProcessors; ++processor) {
        const auto own = [&](rows::Buffer buffer) { return buffer_of(buffer, processor); };
        plan.exact_tiles(own(rows::kBlocks), output.format, 4 * rows::kBlockTiles);
        if (!replaces) {
            plan.pages(own(rows::kWords), rows::kWordBytes, 4);
            plan.tiles(own(rows::kResults), output.format, 2 * rows::kBlockTiles);
        }
        plan.tiles(own(rows::kSpare), output.format,
                   2 + ceil_div(rows::kGroupTiles * rows::kUnitRows * contract::row_span_bytes(output.page_bytes()),
                                output.page_bytes()));
        plan.pages(own(rows::kIndices), rows::kWordBytes, rows::kIndexBytes / rows::kWordBytes);
        plan.pages(own(rows::kLists), rows::kWordBytes, ceil_div(rows::kListBytes, rows::kWordBytes));
        plan.data_movement("scatter/kernels/mover.cpp", processor == 0 ? kReaderConfig : kWriterConfig)
            .tensors({rows::kIndexSlot, rows::kUpdateSlot, rows::kMatrixSlot, rows::kOutputSlot})
            .constants(rows::Constants{problem.fold, processor, flag(problem.is_packed)})
            .common_args(args);
    }
    if (!replaces) {
        plan.compute("scatter/kernels/compute.cpp", {.fp32_dest_acc_en = true})
            .for_small_code()
            .constants(rows::Constants{problem.fold, 0, 0})
            .common_args(args);
    }
    return std::move(plan).finish(2 * cost::read(problem.inputs[rows::kUpdateSlot], board) +
                                  2 * cost::write(output, board));
}

}  // namespace

Stored add_scatter(Lowering& lowering, const std::variant<Stored, float>& matrix, std::uint32_t row_count,
                   const Stored& table, const Stored& updates, contract::Function fold) {
    const std::uint32_t count = updates.spec.rows();
    std::vector<Stored> inputs{add_sort(lowering, table, row_count, count)};
    const std::optional<Stored> packed =
        add_packed_rows(lowering, updates, fold == contract::Function::Copy ? std::min(count, row_count) : count);
    inputs.push_back(packed.value_or(updates));
    const float* uniform = std::get_if<float>(&matrix);
    if (uniform == nullptr) {
        inputs.push_back(std::get<Stored>(matrix));
    }
    const std::uint32_t word = uniform != nullptr ? fill_word_of(*uniform, updates.spec.format) : 0;
    const auto planner = [=, is_packed = packed.has_value()](const Sequence::Specs& specs,
                                                             const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_scatter, {specs, outputs.front(), fold, is_packed, word}, target);
    };
    Shape shape = updates.spec.shape;
    shape.at(shape.size() - 2) = row_count;
    return lowering.add_step(std::move(inputs), {{shape, updates.spec.format}}, planner).front();
}

}  // namespace tilefuse::ops
