// Reductions over any axes, and the operations that are made of them.
#include <algorithm>
#include <numeric>

#include "ops/elementwise/plan.h"
#include "ops/reduce/plan.h"
#include "ops/resample/axis.h"

namespace tilefuse::ops {
namespace {

Axes reduced_axes(const Use& use) {
    const auto rank = static_cast<std::uint32_t>(use.shape(0).size());
    if (!use.has("dim")) {
        return Arrangement::natural(rank).order;
    }
    Axes axes;
    for (const std::int64_t dim : use.integers("dim")) {
        use.check().that(std::ranges::count(axes, use.axis(dim, rank)) == 0, "dim names axis {} twice", dim);
        axes.push_back(use.axis(dim, rank));
    }
    return axes;
}

std::vector<Shape> reduced_shape(const Use& use) {
    const Axes axes = reduced_axes(use);
    Shape shape;
    for (std::uint32_t axis = 0; axis < use.shape(0).size(); ++axis) {
        const bool is_reduced = std::ranges::count(axes, axis) > 0;
        shape.insert(shape.end(), !is_reduced || use.flag("keepdim") ? 1 : 0, is_reduced ? 1 : use.shape(0)[axis]);
    }
    return {shape};
}

/// A few whole matrices are combined element by element. As rows they would leave most of each tile empty.
Operand reduce_matrices(Lowering& lowering, const Operand& x, std::uint32_t axis, const Fold& fold) {
    std::vector<Operand> slices;
    Formula formula = operand(0);
    for (std::uint32_t index = 0; index < x.shape()[axis]; ++index) {
        slices.push_back(lowering.narrow(x, axis, index, 1));
        formula = index > 0 ? term(fold.function, {formula, operand(index)}) : formula;
    }
    formula = fold.scale != 1 ? term(Function::MultiplyScalar, {formula}, fold.scale) : formula;
    const Lowering::Making making(lowering, lowering.format_of(x));
    return add_elementwise(lowering, Checks(fold.name), formula, slices, fold.name);
}

/// The reduced axes stay, with one element. The others keep the order in which they lie, if that leaves the reduced
/// ones together as the rows or the columns.
Operand reduce_axes(Lowering& lowering, const Operand& x, const Axes& axes, Fold fold) {
    const auto is_reduced = [&](std::uint32_t axis) { return std::ranges::count(axes, axis) > 0; };
    const Arrangement own = lowering.arrangement_of(x);
    Axes order = own.order;
    const auto columns = order.begin() + own.first_column;
    const auto is_long = [&](std::uint32_t axis) { return is_reduced(axis) && x.shape()[axis] > 1; };
    // Rows first and then columns need no rearranging, but a sum in bf16 would be rounded between them.
    if (std::any_of(order.begin(), columns, is_long) && std::any_of(columns, order.end(), is_long) &&
        (fold.function != Function::Add || lowering.format_of(x) == DataFormat::Float32)) {
        Axes down;
        std::copy_if(order.begin(), columns, std::back_inserter(down), is_reduced);
        return reduce_axes(lowering, reduce_axes(lowering, x, down, {fold.name, fold.function}), axes, fold);
    }
    fold.goes_down = std::none_of(columns, order.end(), is_reduced);
    std::stable_partition(order.begin(), fold.goes_down ? columns : order.end(), std::not_fn(is_reduced));

    Shape extents{1, 1, 1};
    Shape kept;
    Axes back(order.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) {
        const std::uint32_t axis = order[place];
        const bool is_inner = fold.goes_down && place >= own.first_column;
        extents[is_reduced(axis) ? 1 : 2 * static_cast<std::size_t>(is_inner)] *= x.shape()[axis];
        kept.push_back(is_reduced(axis) ? 1 : x.shape()[axis]);
        back[axis] = place;
    }
    if (extents[1] == 1) {
        return x;
    }
    if (axes.size() == 1 && extents[1] <= kMostOperands && place_of(own, axes.front()) < own.first_row &&
        lowering.storage_of(x)) {
        return reduce_matrices(lowering, x, axes.front(), fold);
    }
    if (!fold.goes_down) {
        const TensorSpec stored{own.stored_shape(x.shape())};
        const std::uint32_t rows = stored.columns() == extents[1] ? stored.rows() : extents[0];
        extents = {extents[0] / rows, rows, extents[1]};
    }
    const Stored result = add_fold(lowering, lowering.place(lowering.permute(x, order).reshaped(extents)), fold);
    return lowering.permute(lowering.result(result).reshaped(kept), back);
}

Definition reduction(const std::string& name, Function function, Typing typing, std::vector<Example> examples) {
    const auto lower = [=](Lowering& lowering, Operands x, const Use& use) {
        const Shape shape = reduced_shape(use).front();
        const double share =
            static_cast<double>(element_count(shape)) / static_cast<double>(element_count(use.shape(0)));
        const Fold fold{.name = name, .function = function, .scale = name == "mean" ? static_cast<float>(share) : 1};
        return std::vector{reduce_axes(lowering, *x[0], reduced_axes(use), fold).reshaped(shape)};
    };
    return {{name,
             "As `" + name + "` of PyTorch, over the axes `dim` or else all.",
             {{"input"}, {"dim", Kind::Integers, kOptional}, {"keepdim", Kind::Flag, false}},
             std::move(examples)},
            reduced_shape,
            lower,
            {},
            typing};
}

std::uint32_t listed_axis(const Use& use) {
    const std::uint32_t axis = use.axis(use.integer("dim"), use.shape(0).size());
    use.check().that(use.shape(0)[axis] <= kMostPositions, "the axis may have {} elements, but has {}", kMostPositions,
                     use.shape(0)[axis]);
    return axis;
}

/// The least or the greatest of the positions that hold the extreme.
Definition position_of_extreme(const std::string& name, Function extreme, std::vector<Example> examples) {
    const auto infer = [](const Use& use) {
        use.check().that(use.has("dim") || element_count(use.shape(0)) <= kMostPositions,
                         "without dim the input may have {} elements, but has shape {}", kMostPositions, use.shape(0));
        if (use.has("dim")) {
            listed_axis(use);
        }
        return reduced_shape(use);
    };
    const auto lower = [=](Lowering& lowering, Operands x, const Use& use) {
        const Axes axes = reduced_axes(use);
        Shape shape(x[0]->rank(), 1);
        for (const std::uint32_t axis : axes) {
            shape[axis] = x[0]->shape()[axis];
        }
        Array::Values numbers(element_count(shape));
        std::iota(numbers.begin(), numbers.end(), 0.0F);
        const bool takes_last = use.flag("last");
        const Formula formula = term(Function::Where, {term(Function::Equal, {operand(0), operand(1)}), operand(2),
                                                       number(takes_last ? 0 : numbers.back())});
        const Operand best = reduce_axes(lowering, *x[0], axes, {name, extreme});
        const Lowering::Making exact(lowering, DataFormat::Float32);
        const Operand candidates = add_elementwise(lowering, use.check(), formula,
                                                   {*x[0], best, lowering.constant({shape, std::move(numbers)})});
        const Operand positions =
            reduce_axes(lowering, candidates, axes, {name, takes_last ? Function::Maximum : Function::Minimum})
                .reshaped(reduced_shape(use).front());
        // A map of classes is seldom broadcast again, and as one column it leaves its tiles nearly empty.
        constexpr std::uint64_t kManyPositions = 1 << 16;
        const Arrangement plain = Arrangement::natural(positions.rank());
        const bool fills_tiles = element_count(positions.shape()) >= kManyPositions &&
                                 is_much_denser(plain, lowering.arrangement_of(positions), positions.shape());
        return std::vector{fills_tiles ? lowering.result(lowering.place(positions)) : positions};
    };
    return {{name,
             "As `" + name + "` of PyTorch, but in fp32. Of equal elements it takes the first, or the `last`.",
             {{"input"},
              {"dim", Kind::Integer, kOptional},
              {"keepdim", Kind::Flag, false},
              {"last", Kind::Flag, false, Access::Keyword}},
             std::move(examples)},
            infer,
            lower,
            {},
            Typing::Locates};
}

std::vector<Shape> shape_along_dim(const Use& use) {
    listed_axis(use);
    return same_shape(use);
}

/// Each pass adds up a few of the last one's sums, which then reach that many times as far back.
std::vector<Operand> lower_running_sum(Lowering& lowering, Operands operands, const Use& use) {
    constexpr std::uint32_t kRadix = 8;
    Operand x = *operands[0];
    const Along along(lowering.arrangement_of(x), x.shape(), listed_axis(use));
    const std::uint32_t length = x.shape()[along.axis];
    for (std::uint32_t reach = 1; reach < length; reach *= kRadix) {
        Taps taps(length);
        for (std::uint32_t position = 0; position < length; ++position) {
            for (std::uint32_t back = 0; back <= position && back < kRadix * reach; back += reach) {
                taps[position].push_back({position - back});
            }
        }
        x = add_blend(lowering, "cumsum", x, along, taps);
    }
    return {x};
}

std::vector<Operand> lower_log_softmax(Lowering& lowering, Operands x, const Use& use) {
    const Axes axes{listed_axis(use)};
    const Operand most = reduce_axes(lowering, *x[0], axes, {"log_softmax", Function::Maximum});
    const Formula shifted = term(Function::Subtract, {operand(0), operand(1)});
    const Operand weights = add_elementwise(lowering, use.check(), term(Function::Exp, {shifted}), {*x[0], most});
    const Operand sum = reduce_axes(lowering, weights, axes, {"log_softmax", Function::Add});
    const Formula result = term(Function::Subtract, {shifted, term(Function::Log, {operand(2)})});
    return {add_elementwise(lowering, use.check(), result, {*x[0], most, sum})};
}

}  // namespace

std::vector<Definition> define_reduce() {
    constexpr DataFormat kFp32 = DataFormat::Float32;
    return {
        reduction(
            "sum", Function::Add, Typing::Counts,
            {{"columns", {{2, 40, 70}}, {{"dim", -1}}, 8e-3}, {"fp32-long", {{2500, 40}}, {{"dim", 0}}, 5e-7, kFp32}}),
        reduction("mean", Function::Add, Typing::Computes, {{"rows", {{2, 49, 70}}, {{"dim", 1}}, 8e-3}}),
        reduction("amax", Function::Maximum, Typing::Selects, {{"rows", {{2, 49, 70}}, {{"dim", 1}}}}),
        reduction("amin", Function::Minimum, Typing::Selects, {{"rows", {{2, 49, 70}}, {{"dim", 1}}}}),
        position_of_extreme("argmax", Function::Maximum, {{"columns", {{40, 300}}, {{"dim", 1}}}}),
        position_of_extreme("argmin", Function::Minimum, {}),
        {{"cumsum",
          "As `cumsum` of PyTorch.",
          {{"input"}, {"dim", Kind::Integer}},
          {{"rows", {{40, 70}}, {{"dim", 0}}}}},
         shape_along_dim,
         lower_running_sum,
         {},
         Typing::Counts},
        {{"log_softmax",
          "As `log_softmax` of PyTorch.",
          {{"input"}, {"dim", Kind::Integer, -1}},
          {{"bf16", {{40, 70}}, {}, 8e-3}}},
         shape_along_dim,
         lower_log_softmax},
    };
}

}  // namespace tilefuse::ops
