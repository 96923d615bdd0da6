#include "ops/join/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/join/contract.h"

namespace tilefuse::ops {
namespace {

namespace join = contract::join;

struct JoinProblem {
    struct Part {
        TensorSpec spec;
        std::uint32_t first_tile = 0;
        std::uint32_t tiles = 0;

        bool operator==(const Part&) const = default;
    };

    std::vector<Part> parts;
    TensorSpec output;
    /// Of pages, in each tensor: its tile rows, or the stacks of matrices that are joined.
    std::uint32_t rows = 1;

    bool operator==(const JoinProblem&) const = default;
};

Planned plan_join(const JoinProblem& problem, const Target& target) {
    const Board& board = target.board;
    const TensorSpec& output = problem.output;
    const join::Args args{.grid_width = board.grid.x,
                          .cores = std::min(board.core_count(), ceil_div(output.page_count(), join::kBlockPages)),
                          .pages = output.page_count(),
                          .row_tiles = output.page_count() / problem.rows};

    PlanBuilder plan("rearrange", target, first_cores(args.cores, board.grid));
    std::vector<std::uint32_t> slots;
    std::vector<join::Source> sources;
    for (const JoinProblem::Part& part : problem.parts) {
        plan.input(slots.emplace_back(join::kFirstSource + sources.size()), part.spec);
        sources.push_back({part.spec.page_count() / problem.rows, {part.first_tile, part.tiles}});
    }
    plan.output(join::kOutput, output);
    plan.tiles(join::kBlocks, output.format, 2 * join::kBlockPages);
    plan.reader("join/kernels/reader.cpp")
        .tensors(slots)
        .constants(join::Constants{static_cast<std::uint32_t>(sources.size())})
        .common_args(args, sources);
    plan.writer("join/kernels/writer.cpp").tensors({join::kOutput}).common_args(args);
    return std::move(plan).finish(cost::read(output, board) + cost::write(output, board));
}

}  // namespace

std::optional<Stored> add_tile_join(Lowering& lowering, const std::vector<Operand>& parts, std::uint32_t dim,
                                    const Arrangement& arrangement) {
    const std::span stack = std::span(arrangement.order).first(arrangement.first_row);
    const bool joins_stacks = std::ranges::count(stack, dim) > 0;
    if (!joins_stacks &&
        (arrangement.order.back() != dim || arrangement.first_column + 1 != arrangement.order.size())) {
        return std::nullopt;
    }
    JoinProblem problem;
    std::vector<Stored> inputs;
    Shape shape = parts.front().shape();
    shape[dim] = 0;
    for (auto axis = stack.begin(); joins_stacks && *axis != dim; ++axis) {
        problem.rows *= shape[*axis];
    }
    const DataFormat format = lowering.format_of(parts.front());
    for (const Operand& part : parts) {
        const TensorSpec own{arrangement.stored_shape(part.shape())};
        const auto found = lowering.find_columns(lowering.permute(part, arrangement.order), own.shape);
        if (!found || found->first.spec.layout != Layout::Tile || found->first.spec.format != format ||
            (joins_stacks ? found->first.spec.columns() != own.columns()
                          : found->second % kTileSide != 0 || shape[dim] % kTileSide != 0)) {
            return std::nullopt;
        }
        inputs.push_back(found->first);
        problem.rows = joins_stacks ? problem.rows : own.page_grid()[0];
        problem.parts.push_back({{}, found->second / kTileSide, own.page_count() / problem.rows});
        shape[dim] += part.shape()[dim];
    }
    const TensorSpec output{arrangement.stored_shape(shape), format};
    output.validate(lowering.target().board);
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        JoinProblem placed = problem;
        for (std::size_t index = 0; index < specs.size(); ++index) {
            placed.parts[index].spec = specs[index];
        }
        placed.output = outputs.front();
        return cached_plan(plan_join, placed, target);
    };
    return lowering.add_step(std::move(inputs), {output}, planner).front();
}

}  // namespace tilefuse::ops
