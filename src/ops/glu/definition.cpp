// The gated linear unit: one half of an axis times the sigmoid of the other.
#include <numeric>

#include "ops/elementwise/plan.h"

namespace tilefuse::ops {
namespace {

std::uint32_t gated_axis(const Use& use) { return use.axis(use.integer("dim"), use.shape(0).size()); }

std::vector<Shape> halved_shape(const Use& use) {
    Shape shape = use.shape(0);
    std::uint32_t& size = shape[gated_axis(use)];
    use.check().that(size % 2 == 0, "the size along dim must be even, but is {}", size);
    size /= 2;
    return {shape};
}

std::vector<Operand> lower_glu(Lowering& lowering, Operands operands, const Use& use) {
    const std::uint32_t axis = gated_axis(use);
    const std::uint32_t size = use.shape(0)[axis] / 2;
    const auto half_from = [&](std::int64_t first) {
        std::vector<std::int64_t> indices(size);
        std::iota(indices.begin(), indices.end(), first);
        return lowering.select(*operands[0], axis, indices);
    };
    const Formula gated = term(Function::Multiply, {operand(0), term(Function::Sigmoid, {operand(1)})});
    return {add_elementwise(lowering, use.check(), gated, {half_from(0), half_from(size)})};
}

}  // namespace

std::vector<Definition> define_glu() {
    return {{{"glu", "As `glu` of PyTorch.", {{"input"}, {"dim", Kind::Integer, -1}}, {{"bf16", {{40, 70}}, {}, 8e-3}}},
             halved_shape,
             lower_glu}};
}

}  // namespace tilefuse::ops
