// Updating rows at positions that are known only at run time.
#include "ops/lowering/definition.h"

#include <algorithm>

#include "ops/elementwise/plan.h"
#include "ops/resample/axis.h"
#include "ops/scatter/plan.h"

namespace tilefuse::ops {
namespace {

using contract::scatter::kMostRows;

std::uint32_t updated_axis(const Use& use) { return use.axis(use.integer("dim"), use.shape(0).size()); }

Function fold_of(const Use& use) {
    const std::string& name = use.text("reduce", {"copy", "sum", "prod", "amax", "amin"});
    if (name == "amax" || name == "amin") {
        return name == "amax" ? Function::Maximum : Function::Minimum;
    }
    return name == "copy" ? Function::Copy : name == "sum" ? Function::Add : Function::Multiply;
}

std::vector<Shape> updated_shape(const Use& use) {
    fold_of(use);
    Shape source = use.shape(0);
    std::uint32_t& extent = source[updated_axis(use)];
    use.check().that(extent <= kMostRows, "the axis may have {} elements, but has {}", kMostRows, extent);
    use.check().that(use.shape(1).size() == 1, "the index must have one axis, but has shape {}", use.shape(1));
    extent = use.shape(1).front();
    use.check().that(use.shape(2) == source, "the source must have shape {}, but has {}", source, use.shape(2));
    return same_shape(use);
}

/// In the form that the kernels compare as bits.
Stored place_indices(Lowering& lowering, const Use& use, const Operand& indices, double extent) {
    const Lowering::Making exact(lowering, DataFormat::Float32);
    const Formula whole = term(Function::Truncate, {operand(0)});
    const Formula wrap = term(Function::MultiplyScalar, {term(Function::Less, {whole, number(0)})}, extent);
    const Formula shifted = term(Function::AddScalar, {term(Function::Add, {whole, wrap})}, kMostRows);
    return lowering.place(add_elementwise(lowering, use.check(), shifted, {as_table(lowering, indices)}));
}

std::vector<Operand> lower_update(Lowering& lowering, Operands x, const Use& use) {
    const std::uint32_t axis = updated_axis(use);
    Arrangement arrangement{Arrangement::natural(x[0]->rank()).order, 0, 1};
    std::rotate(arrangement.order.begin(), arrangement.order.begin() + axis, arrangement.order.begin() + axis + 1);
    const auto place = [&](const Operand& rows) {
        Stored stored = lowering.place(converted(lowering, rows, lowering.arithmetic().activations), arrangement);
        use.check().tiled("each operand", stored.spec, {DataFormat::Float16_b, DataFormat::Float32});
        return stored;
    };
    const Stored matrix = place(*x[0]);
    const Stored indices = place_indices(lowering, use, *x[1], x[0]->shape()[axis]);
    return {lowering.result(add_scatter(lowering, matrix, indices, place(*x[2]), fold_of(use)), x[0]->shape(),
                            arrangement)};
}

}  // namespace

std::vector<Definition> define_scatter() {
    const std::vector<Shape> shapes{{40, 70}, {50}, {50, 70}};
    return {
        {{"index_reduce",
          "`input`, with its positions `index` along `dim` combined with those of `source` in their order. `reduce` "
          "is sum, prod, amax, amin, or copy, with which the last one wins. An index outside the axis is ignored.",
          {{"input"}, {"dim", Kind::Integer}, {"index"}, {"source"}, {"reduce", Kind::Text}},
          {{"copy", shapes, {{"dim", 0}, {"reduce", "copy"}}},
           {"amax", shapes, {{"dim", 0}, {"reduce", "amax"}}},
           {"fp32-sum", shapes, {{"dim", 0}, {"reduce", "sum"}}, 1e-6, DataFormat::Float32}}},
         updated_shape,
         lower_update,
         {},
         Typing::Moves}};
}

}  // namespace tilefuse::ops
