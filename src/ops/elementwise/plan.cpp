#include "ops/elementwise/plan.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"
#include "ops/elementwise/contract.h"

namespace tilefuse::ops {
namespace {

namespace blocks = contract::elementwise;

/// Operands that a core keeps may take so small a part of its free L1.
constexpr std::uint32_t kKeptShare = 10;

/// How an operand lies in the tensor that it is read from.
struct Reading {
    Shape shape;
    TileMap tiles;
    /// How many consecutive matrices of the output meet the same one of its own.
    std::uint32_t repeats = 1;

    bool operator==(const Reading&) const = default;
};

struct ElementwiseProblem {
    std::string name;
    std::vector<TensorSpec> operands = {};
    std::vector<Reading> readings = {};
    TensorSpec output;
    CompiledFormula formula = {};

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

    PlanBuilder plan(problem.name, target, first_cores(args.cores, board.grid));
    std::vector<std::uint32_t> slots;
    std::vector<blocks::Pages> pages;
    bool spreads_fp32 = false;
    std::uint32_t kept_bytes = 0;
    double moving = cost::write(output, board);
    for (const TensorSpec& spec : problem.operands) {
        const std::uint32_t index = constants.operands++;
        const auto& [shape, map, repeats] = problem.readings[index];
        const TensorSpec own{shape};
        const bool has_one_row = own.rows() != output.rows();
        const bool has_one_column = own.columns() != output.columns();
        constants.spreads[index] = (has_one_row ? blocks::kOneRow : 0) | (has_one_column ? blocks::kOneColumn : 0) |
                                   (map.is_turned ? blocks::kTurned : 0);
        spreads_fp32 |= spec.format == DataFormat::Float32 && (has_one_row || has_one_column);
        const std::uint32_t row_tiles = own.page_grid()[1];
        const bool is_kept = own.page_grid()[0] == 1 &&
                             kept_bytes + row_tiles * spec.page_bytes() <= target.l1_bytes / kKeptShare &&
                             2 * row_tiles <= tiles / args.cores;
        pages.push_back({repeats,
                         own.batches(),
                         map.first,
                         map.matrix_stride,
                         has_one_row ? 0 : map.row_stride,
                         has_one_column ? 0 : map.column_stride,
                         {kept_bytes, is_kept ? row_tiles * spec.page_bytes() : 0}});
        kept_bytes += pages.back().kept.count;
        plan.input(slots.emplace_back(blocks::kFirstOperandSlot + index), spec);
        plan.exact_tiles(blocks::kFirstOperand + index, spec.format, 2 * blocks::kBlockTiles);
        moving += is_kept ? 0 : cost::read(spec.memory, static_cast<double>(tiles) * spec.page_bytes(), board);
    }
    plan.output(blocks::kOutputSlot, output);
    plan.tiles(blocks::kOutput, output.format, 2 * blocks::kBlockTiles);
    plan.tiles(blocks::kZeros, DataFormat::Float16_b, 1);
    plan.tiles(blocks::kKept, DataFormat::Float16_b, std::max(kept_bytes / tile_bytes(DataFormat::Float16_b), 1U));
    plan.reader("elementwise/kernels/reader.cpp")
        .tensors(slots)
        .constants(blocks::ReaderConstants{constants.operands})
        .common_args(args, pages);
    plan.writer("elementwise/kernels/writer.cpp").tensors({blocks::kOutputSlot}).common_args(args);
    plan.compute("elementwise/kernels/compute.cpp", {.fp32_dest_acc_en = true})
        .for_small_code()
        .with_own_routines(spreads_fp32 || problem.formula.has_own_routines())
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

/// That of the first operand on the device that is as large as the result, unless a later one's is much denser.
Arrangement choose_arrangement(const Lowering& lowering, const std::vector<Operand>& operands, const Shape& shape) {
    std::optional<Arrangement> best;
    for (const bool is_stored : {true, false}) {
        for (const Operand& x : operands) {
            if (element_count(x.shape()) == element_count(shape) && lowering.storage_of(x).has_value() == is_stored) {
                const Arrangement own = lowering.arrangement_of(x.reshaped(shape));
                best = !best || (is_stored && is_much_denser(own, *best, shape)) ? own : *best;
            }
        }
    }
    return best.value_or(Arrangement::natural(static_cast<std::uint32_t>(shape.size())));
}

/// A slice or a transpose is read where it lies, if its tiles are whole there. A broadcast cannot be turned as well.
std::pair<Stored, Reading> read_operand(Lowering& lowering, const Operand& x, const Shape& shape,
                                        const Arrangement& arrangement) {
    const auto [spread, repeats] = spread_shape(x.shape(), shape, arrangement);
    const Operand wide = lowering.expand(x, spread);
    const Shape own = arrangement.stored_shape(spread);
    // Putting its axes in order would copy a view that is no sum over them.
    const bool has_axes = lowering.storage_of(wide) && wide.view.axes_as(spread);
    const auto tiles = has_axes ? find_tiles(lowering, lowering.permute(wide, arrangement.order), own) : std::nullopt;
    if (tiles && (!tiles->is_turned || spread == shape)) {
        return {*lowering.storage_of(wide), {own, *tiles, repeats}};
    }
    const Stored placed = lowering.place(wide, arrangement);
    return {placed, {own, TileMap::of(placed.spec), repeats}};
}

/// Whether x is a reshaped tensor that would leave most of each tile empty in that arrangement.
bool is_denser_as_stored(const Lowering& lowering, const Operand& x, const Arrangement& arrangement) {
    constexpr std::uint64_t kLeastRatio = 8;
    const std::optional<Stored> stored = lowering.storage_of(x);
    const auto count = static_cast<std::uint32_t>(element_count(x.shape()));
    return stored && stored->spec.element_count() == count &&
           x.view.axes_as({count}) == std::vector{Offsets(count, 0, 1)} &&
           kLeastRatio * stored->spec.page_count() <= TensorSpec{arrangement.stored_shape(x.shape())}.page_count();
}

Stored add_formula(Lowering& lowering, const Checks& check, const Formula& formula, std::vector<Stored> inputs,
                   ElementwiseProblem problem) {
    const std::optional<CompiledFormula> compiled = compile(formula, /*is_epilogue=*/false, problem.output.format);
    check.that(compiled.has_value(), "the formula is too large for DEST");
    problem.formula = *compiled;
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_elementwise, {problem.name, specs, problem.readings, outputs.front(), problem.formula},
                           target);
    };
    const Stored result = lowering.add_step(std::move(inputs), {problem.output}, planner).front();
    Sequence::Step& step = lowering.sequence().steps.back();
    step.input_shards = step.output_shards = Sequence::Shards::Bears;
    return lowering.computed(result);
}

}  // namespace

Operand add_elementwise(Lowering& lowering, const Checks& check, const Formula& formula,
                        const std::vector<Operand>& operands, const std::string& name) {
    Shape shape;
    for (const Operand& x : operands) {
        shape = broadcast(check, shape, x.shape());
    }
    const Arrangement arrangement = choose_arrangement(lowering, operands, shape);
    if (const Operand& x = operands.front(); operands.size() == 1 && is_denser_as_stored(lowering, x, arrangement)) {
        return add_elementwise(lowering, check, formula, {lowering.result(*lowering.storage_of(x))}, name)
            .reshaped(shape);
    }
    ElementwiseProblem problem{.name = name, .output = lowering.activation(arrangement.stored_shape(shape))};
    std::vector<Stored> inputs;
    for (const Operand& x : operands) {
        std::tie(inputs.emplace_back(), problem.readings.emplace_back()) =
            read_operand(lowering, x, shape, arrangement);
        check.tiled("each operand", inputs.back().spec, {DataFormat::Float16_b, DataFormat::Float32});
    }
    return lowering.result(add_formula(lowering, check, formula, std::move(inputs), problem), shape, arrangement);
}

Stored add_tile_copy(Lowering& lowering, const Stored& source, const TileMap& tiles, const Shape& shape) {
    return add_formula(lowering, Checks("rearrange"), operand(0), {source},
                       {.name = "rearrange", .readings = {{shape, tiles}}, .output = {shape, source.spec.format}});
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
