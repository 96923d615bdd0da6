// Reductions over any axes. A sum is a product with ones, and a maximum is a pooling.
#include <algorithm>

#include "ops/elementwise/formula.h"
#include "ops/matmul/product.h"
#include "ops/pool/plan.h"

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

/// Gives `reduce` the input as `[outer, reduced, inner]`, with the axes in the order in which they lie if that keeps
/// the reduced ones together. It returns outer by inner elements.
template <class Reduce>
Operand reduce_with(Lowering& lowering, const Operand& x, const Axes& axes, const Reduce& reduce) {
    const auto is_reduced = [&](std::uint32_t axis) { return std::ranges::count(axes, axis) > 0; };
    const Arrangement own = lowering.arrangement_of(x);
    Axes order = own.order;
    const auto columns = order.begin() + own.first_column;
    const bool keeps_columns = std::none_of(columns, order.end(), is_reduced);
    std::stable_partition(order.begin(), keeps_columns ? columns : order.end(), std::not_fn(is_reduced));

    Shape extents{1, 1, 1};
    Shape kept;
    Axes back(order.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) {
        const std::uint32_t axis = order[place];
        const bool is_inner = keeps_columns && place >= own.first_column;
        extents[is_reduced(axis) ? 1 : 2 * static_cast<std::size_t>(is_inner)] *= x.shape()[axis];
        kept.push_back(is_reduced(axis) ? 1 : x.shape()[axis]);
        back[axis] = place;
    }
    return lowering.permute(reduce(lowering.permute(x, order).reshaped(extents)).reshaped(kept), back);
}

Operand sum_of(Lowering& lowering, const Use& use, const Operand& x, const Axes& axes, bool is_mean) {
    return reduce_with(lowering, x, axes, [&](const Operand& blocks) {
        const std::uint32_t count = blocks.shape()[1];
        const Operand ones = lowering.constant({{1, count}, [=] { return Array::Values(count, 1); }});
        const auto scale =
            is_mean ? std::optional(term(Function::MultiplyScalar, {operand(0)}, 1.0 / count)) : std::nullopt;
        const char* name = is_mean ? "mean" : "sum";
        if (blocks.shape()[2] > 1) {
            return add_product(lowering, use.check(), ones, blocks, scale, name);
        }
        return add_product(lowering, use.check(), blocks.reshaped({blocks.shape()[0], count}),
                           ones.reshaped({count, 1}), scale, name);
    });
}

Operand maximum_of(Lowering& lowering, const Operand& x, const Axes& axes) {
    return reduce_with(lowering, x, axes, [&](Operand blocks) {
        // The pooling reduces rows of tiles, so a long outer axis has to become the columns.
        const bool turns = blocks.shape()[2] == 1;
        blocks = lowering.permute(blocks, turns ? Axes{2, 0, 1} : Axes{0, 2, 1});
        const Shape shape = blocks.shape();
        const Windows windows{
            {.down = {1, 1, 1, 1, 1, 0}, .across = {shape[2], 1, shape[2], 1, 1, 0}, .images = shape[0]}};
        return add_pooling(lowering, blocks.reshaped({shape[0], shape[1], 1, shape[2]}),
                           {"amax", contract::pool::Reduction::Maximum, windows});
    });
}

template <class Reduce>
Definition reduction(const std::string& name, std::vector<Example> examples, Reduce reduce) {
    return {
        {name,
         "As `" + name + "` of PyTorch, over the axes `dim` or else all.",
         {{"input"}, {"dim", Kind::Integers, kOptional}, {"keepdim", Kind::Flag, false}},
         std::move(examples)},
        reduced_shape,
        [=](Lowering& lowering, Operands x, const Use& use) {
            return std::vector{reduce(lowering, use, *x[0], reduced_axes(use)).reshaped(reduced_shape(use).front())};
        }};
}

}  // namespace

std::vector<Definition> define_reduce() {
    return {
        reduction("sum", {{"columns", {{2, 40, 70}}, {{"dim", -1}}}},
                  [](Lowering& lowering, const Use& use, const Operand& x, const Axes& axes) {
                      return sum_of(lowering, use, x, axes, /*is_mean=*/false);
                  }),
        reduction("mean", {{"rows", {{2, 49, 70}}, {{"dim", 1}}, 8e-3}},
                  [](Lowering& lowering, const Use& use, const Operand& x, const Axes& axes) {
                      return sum_of(lowering, use, x, axes, /*is_mean=*/true);
                  }),
        reduction("amax", {},
                  [](Lowering& lowering, const Use& /*use*/, const Operand& x, const Axes& axes) {
                      return maximum_of(lowering, x, axes);
                  }),
    };
}

}  // namespace tilefuse::ops
