// Updating rows at positions that are known only at run time.
#include "ops/lowering/definition.h"

#include <algorithm>
#include <bit>

#include "ops/elementwise/plan.h"
#include "ops/resample/axis.h"
#include "ops/scatter/plan.h"

namespace tilefuse::ops {
namespace {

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
    use.check().that(extent <= kMostPositions, "the axis may have {} elements, but has {}", kMostPositions, extent);
    use.check().that(use.shape(1).size() == 1, "the index must have one axis, but has shape {}", use.shape(1));
    extent = use.shape(1).front();
    use.check().that(use.shape(2) == source, "the source must have shape {}, but has {}", source, use.shape(2));
    return same_shape(use);
}

/// The value of a constant whose elements all have the same bits.
std::optional<float> uniform_value(const Lowering& lowering, const Operand& x) {
    const std::optional<Array> array = lowering.values_of(x);
    if (!array) {
        return std::nullopt;
    }
    const auto& values = array->values();
    const auto bits_of = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    const bool is_uniform = std::ranges::adjacent_find(values, std::not_equal_to(), bits_of) == values.end();
    return is_uniform ? std::optional(values.front()) : std::nullopt;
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
    const std::optional<float> uniform = uniform_value(lowering, *x[0]);
    using Matrix = std::variant<Stored, float>;
    const Matrix matrix = uniform ? Matrix(*uniform) : Matrix(place(*x[0]));
    const Stored table = lowering.place(as_table(lowering, *x[1]));
    return {lowering.result(add_scatter(lowering, matrix, x[0]->shape()[axis], table, place(*x[2]), fold_of(use)),
                            x[0]->shape(), arrangement)};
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
           {"packed", {{1200, 250}, {1200}, {1200, 250}}, {{"dim", 0}, {"reduce", "copy"}}},
           {"amax", shapes, {{"dim", 0}, {"reduce", "amax"}}},
           {"fp32-sum", shapes, {{"dim", 0}, {"reduce", "sum"}}, 1e-6, DataFormat::Float32}}},
         updated_shape,
         lower_update,
         {},
         Typing::Moves}};
}

}  // namespace tilefuse::ops
