#include "ops/matmul/exact.h"
#include "ops/matmul/plan.h"
#include "ops/matmul/product.h"

namespace tilefuse::ops {
namespace {

/// As in NumPy, a vector is a row on the left and a column on the right.
std::pair<Shape, Shape> as_matrices(const Use& use) {
    Shape left = use.shape(0);
    Shape right = use.shape(1);
    use.check().that(!left.empty() && !right.empty(), "neither operand may be a scalar");
    left.insert(left.begin(), left.size() == 1 ? 1 : 0, 1);
    right.insert(right.end(), right.size() == 1 ? 1 : 0, 1);
    use.check().that(left.back() == right[right.size() - 2], "the shapes {} and {} do not multiply", use.shape(0),
                     use.shape(1));
    return {left, right};
}

Shape stack_of(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }

Shape stack_with(Shape stack, std::uint32_t rows, std::uint32_t columns) {
    stack.insert(stack.end(), {rows, columns});
    return stack;
}

std::vector<Shape> product_shape(const Use& use) {
    const auto [left, right] = as_matrices(use);
    Shape shape = broadcast(use.check(), stack_of(left), stack_of(right));
    shape.insert(shape.end(), use.shape(0).size() > 1 ? 1 : 0, left[left.size() - 2]);
    shape.insert(shape.end(), use.shape(1).size() > 1 ? 1 : 0, right.back());
    return {shape};
}

std::vector<Operand> lower_product(Lowering& lowering, Operands x, const Use& use) {
    const auto [left, right] = as_matrices(use);
    std::pair factors(x[0]->reshaped(left), x[1]->reshaped(right));
    if (use.flag("precise")) {
        factors = exact_factors(lowering, use.check(), factors.first, factors.second);
    }
    return {add_product(lowering, use.check(), factors.first, factors.second, use.find<Formula>("epilogue"))
                .reshaped(product_shape(use).front())};
}

}  // namespace

Operand add_product(Lowering& lowering, const Checks& check, const Operand& left, const Operand& right,
                    const std::optional<Formula>& epilogue, const std::string& name) {
    const Shape stack = broadcast(check, stack_of(left.shape()), stack_of(right.shape()));
    const auto matrices = static_cast<std::uint32_t>(element_count(stack));
    const std::uint32_t rows = left.shape()[left.rank() - 2];
    const std::uint32_t inner = left.shape().back();
    const std::uint32_t columns = right.shape().back();
    // The engine takes one matrix for all, or one for each.
    const auto stacked = [&](const Operand& x, std::uint32_t height, std::uint32_t width) {
        return element_count(stack_of(x.shape())) == 1
                   ? x.reshaped({1, height, width})
                   : lowering.expand(x, stack_with(stack, height, width)).reshaped({matrices, height, width});
    };
    const Operand right_stack = stacked(right, inner, columns);
    const Operand turned = lowering.permute(right_stack, {0, 2, 1});
    const bool is_transposed = !lowering.find_columns(right_stack, right_stack.shape()) &&
                               lowering.storage_of(turned) && lowering.arrangement_of(right_stack).order.back() == 1;
    const std::vector<Stored> inputs{lowering.place(stacked(left, rows, inner)),
                                     lowering.place(is_transposed ? turned : right_stack)};
    const DataFormat format = lowering.arithmetic().activations;
    for (const Stored& input : inputs) {
        check.tiled("each operand", input.spec, {format});
    }
    const Shape shape = stack_with(stack, rows, columns);
    const Arrangement arrangement = Arrangement::natural(static_cast<std::uint32_t>(shape.size()));
    // Below HiFi3 the left operand would lose its last bit.
    const MatmulProblem problem{
        .name = name,
        .parts = {{.x = inputs.front().spec, .width = inner}},
        .term_format = format,
        .right_is = is_transposed ? MatmulProblem::Right::TransposedActivation : MatmulProblem::Right::Activation,
        .fidelity = format == DataFormat::Float32 ? MathFidelity::HiFi4 : MathFidelity::HiFi3,
        .epilogue = compile_epilogue(epilogue, format),
        .output = lowering.activation(arrangement.stored_shape(shape))};
    return lowering.result(add_matmul(lowering, problem, inputs), shape, arrangement);
}

std::vector<Definition> define_matmul() {
    return {
        {{"matmul",
          "The product of two tensors, as `matmul` of PyTorch.",
          {{"input"},
           {"other"},
           {"epilogue", Kind::Formula, kOptional, Access::GraphOnly},
           {"precise", Kind::Flag, false, Access::GraphOnly}},
          {{"stack", {{12, 40, 70}, {12, 70, 50}}}, {"fp32", {{2, 100, 40}, {40, 100}}, {}, {}, DataFormat::Float32}}},
         product_shape,
         lower_product}};
}

}  // namespace tilefuse::ops
