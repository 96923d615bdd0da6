#include "ops/elementwise/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/elementwise/contract.h"

namespace tilefuse::ops {
namespace {

namespace blocks = contract::elementwise;

struct ElementwiseProblem {
    std::vector<TensorSpec> operands;
    /// For each: how many consecutive matrices of the output meet the same one of its own.
    std::vector<std::uint32_t> repeats;
    TensorSpec output;
    CompiledFormula formula;

    bool operator==(const ElementwiseProblem&) const = default;
};

Planned plan_elementwise(const ElementwiseProblem& problem, const Target& target) {
    const Board& board = target.board;
    const TensorSpec& output = problem.output;
    const std::uint32_t tiles = output.page_count();
    const blocks::Args args{.grid_width = board.grid.x,
                            .cores = ceil_div(tiles, ceil_div(tiles, board.core_count())),
                            .tiles = tiles,
                            .matrix_tile_rows = ceil_div(output.rows(), kTileSide),
                            .row_tiles = output.page_grid()[1]};
    blocks::ComputeConstants constants{problem.formula.routine, flag(output.format == DataFormat::Float32)};

    PlanBuilder plan("elementwise", target, first_cores(args.cores, board.grid));
    std::vector<std::uint32_t> slots;
    std::vector<blocks::Pages> pages;
    double moving = cost::write(output, board);
    for (const TensorSpec& spec : problem.operands) {
        const std::uint32_t index = constants.operands++;
        const bool has_one_row = spec.rows() != output.rows();
        const bool has_one_column = spec.columns() != output.columns();
        constants.spreads[index] = (has_one_row ? blocks::kOneRow : 0) | (has_one_column ? blocks::kOneColumn : 0);
        pages.push_back({problem.repeats[index], spec.batches(), spec.page_count() / spec.batches(),
                         has_one_row ? 0 : spec.page_grid()[1], flag(!has_one_column)});
        plan.input(slots.emplace_back(blocks::kFirstOperandSlot + index), spec);
        plan.exact_tiles(blocks::kFirstOperand + index, spec.format, 2 * blocks::kBlockTiles);
        moving += cost::read(spec.memory, static_cast<double>(tiles) * spec.page_bytes(), board);
    }
    plan.output(blocks::kOutputSlot, output);
    plan.tiles(blocks::kOutput, output.format, 2 * blocks::kBlockTiles);
    plan.tiles(blocks::kZeros, DataFormat::Float16_b, 1);
    plan.reader("elementwise/kernels/reader.cpp")
        .tensors(slots)
        .constants(blocks::ReaderConstants{constants.operands})
        .common_args(args, pages);
    plan.writer("elementwise/kernels/writer.cpp").tensors({blocks::kOutputSlot}).common_args(args);
    plan.compute("elementwise/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .for_small_code()
        .constants(constants)
        .common_args(args)
        .more_common_args(problem.formula.scalars);
    return std::move(plan).finish(std::max(moving, problem.formula.tile_cycles * ceil_div(tiles, args.cores)));
}

/// Spreads an operand as far as the kernels cannot: they broadcast all rows or none, all columns or none, and matrices
/// outside one run of axes. Returns that shape, and how many of the output's matrices meet each of its own in a row.
std::pair<Shape, std::uint32_t> spread_shape(Shape own, const Shape& shape, const Arrangement& arrangement) {
    own.insert(own.begin(), shape.size() - own.size(), 1);
    const std::span order = arrangement.order;
    const auto is_long = [&](std::uint32_t axis) { return own[axis] > 1; };
    const auto spread = [&](std::span<const std::uint32_t> axes) {
        for (const std::uint32_t axis : axes) {
            own[axis] = shape[axis];
        }
    };
    for (const std::span axes : {order.subspan(arrangement.first_row, arrangement.first_column - arrangement.first_row),
                                 order.subspan(arrangement.first_column)}) {
        if (std::ranges::any_of(axes, is_long)) {
            spread(axes);
        }
    }
    std::span stack = order.first(arrangement.first_row);
    std::uint32_t repeats = 1;
    for (; !stack.empty() && !is_long(stack.back()); stack = stack.first(stack.size() - 1)) {
        repeats *= shape[stack.back()];
    }
    spread({std::ranges::find_if(stack, is_long), stack.end()});
    return {own, repeats};
}

}  // namespace

Operand add_elementwise(Lowering& lowering, const Checks& check, const Formula& formula,
                        const std::vector<Operand>& operands) {
    Shape shape;
    for (const Operand& x : operands) {
        shape = broadcast(check, shape, x.shape());
    }
    const Operand& largest = *std::ranges::max_element(operands, {}, [&](const Operand& x) {
        return std::pair(element_count(x.shape()), lowering.storage_of(x).has_value());
    });
    const bool is_whole = element_count(largest.shape()) == element_count(shape);
    const Arrangement arrangement = is_whole ? lowering.arrangement_of(largest.reshaped(shape))
                                             : Arrangement::natural(static_cast<std::uint32_t>(shape.size()));

    std::vector<Stored> inputs;
    std::vector<std::uint32_t> repeats;
    for (const Operand& x : operands) {
        const auto [own, count] = spread_shape(x.shape(), shape, arrangement);
        inputs.push_back(lowering.place(lowering.expand(x, own), arrangement));
        repeats.push_back(count);
        check.tiled("each operand", inputs.back().spec, {DataFormat::Float16_b, DataFormat::Float32});
    }
    const TensorSpec output = lowering.activation(arrangement.stored_shape(shape));
    const std::optional<CompiledFormula> compiled = compile(formula, /*is_epilogue=*/false, output.format);
    check.that(compiled.has_value(), "the formula is too large for DEST");
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_elementwise, {specs, repeats, outputs.front(), *compiled}, target);
    };
    return lowering.result(lowering.add_step(std::move(inputs), {output}, planner).front(), shape, arrangement);
}

Operand converted(Lowering& lowering, const Operand& x, DataFormat format) {
    if (lowering.format_of(x) == format) {
        return x;
    }
    const Lowering::Making making(lowering, format);
    return lowering.storage_of(x) ? add_elementwise(lowering, Checks("cast"), operand(0), {x})
                                  : lowering.in_format(x, format);
}

}  // namespace tilefuse::ops
