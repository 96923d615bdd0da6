// The linear as a node of graphs. The eager call, in linear.cpp, takes a weight that has been prepared.
#include <algorithm>

#include "ops/linear/balance.h"
#include "ops/linear/dense.h"
#include "ops/linear/route.h"
#include "ops/linear/scheme.h"
#include "tilefuse/ops/linear.h"

namespace tilefuse::ops {
namespace {

std::vector<Shape> linear_shape(const Use& use) {
    const Shape& weight = use.shape(1);
    Shape shape = use.shape(0);
    use.check().that(weight.size() == 2 && !shape.empty() && shape.back() == weight.back(),
                     "a weight of shape {} does not go with an input of {}", weight, shape);
    shape.back() = weight.front();
    check_dense(use, shape, weight.front(), weight.back());
    return {shape};
}

std::vector<Operand> lower_linear(Lowering& lowering, Operands x, const Use& use) {
    Operand input = *x[0];
    Array weight = weight_of(lowering, *x[1], use);
    const Arrangement arrangement = lowering.rows_along(input, input.rank() - 1);
    balance(lowering, use.check(), input, arrangement, weight);
    const Dense dense{"linear", lowering.place(input, arrangement), std::nullopt,
                      weight,   linear_shape(use).front(),          arrangement};
    return {add_dense(lowering, dense, x, use)};
}

Stored upload_weight(Lowering& lowering, const Array& weight, const std::optional<Array>& bias, Precision precision,
                     float gain) {
    const std::uint32_t outputs = weight.shape().front();
    const std::uint32_t inputs = weight.shape().back();
    return lowering.upload(
        weight_spec(precision, round_up(inputs, kTileSide), outputs, bias.has_value()), [=](Backend& backend) {
            Array::Values values = weight.values();
            std::ranges::for_each(values, [&](float& value) { value *= gain; });
            const HostWeight host{values, outputs, inputs, bias ? std::span(bias->values()) : std::span<const float>()};
            return PreparedWeight(backend, host, {precision}).tiles_for({{0, inputs}});
        });
}

}  // namespace

std::vector<Parameter> with_dense_parameters(std::vector<Parameter> own) {
    own.insert(own.begin(), {{"input"}, {"weight", Kind::Weight}, {"bias", Kind::Weight, kOptional}});
    own.insert(own.end(), {{"residual", Kind::Tensor, kOptional, Access::GraphOnly},
                           {"epilogue", Kind::Formula, kOptional, Access::GraphOnly},
                           {"left_gain", Kind::Number, kOptional, Access::GraphOnly}});
    return own;
}

void check_dense(const Use& use, const Shape& output, std::uint32_t outputs, std::uint64_t inputs) {
    const Checks& check = use.check();
    check.that(std::max<std::uint64_t>(outputs, inputs) <= kMaxFeatures,
               "it may have at most {} outputs and as many inputs to each, but has {} and {}", kMaxFeatures, outputs,
               inputs);
    if (use.has_operand(kBiasOperand)) {
        check.that(use.shape(kBiasOperand) == Shape{outputs}, "the bias must have shape [{}], but has {}", outputs,
                   use.shape(kBiasOperand));
    }
    if (use.has_operand(kResidualOperand)) {
        check.that(use.shape(kResidualOperand) == output, "the residual must have shape {}, but has {}", output,
                   use.shape(kResidualOperand));
    }
}

Operand add_dense(Lowering& lowering, const Dense& dense, Operands operands, const Use& use) {
    const DataFormat format = lowering.arithmetic().activations;
    use.check().tiled("the input", dense.input.spec, {DataFormat::Float16_b, format});
    // An input that keeps all its bits is a network's first layer or an eager call, which is not worth Bfp8_b weights.
    const bool has_gain = use.has("left_gain");
    const Precision wanted = lowering.arithmetic().weights;
    const Precision precision = wanted == Precision::Bfp8 && !has_gain ? Precision::Bf16 : wanted;
    const Scheme scheme = scheme_of(precision);
    const auto bias =
        operands[kBiasOperand] ? std::optional(weight_of(lowering, *operands[kBiasOperand], use)) : std::nullopt;
    const float gain = has_gain && !scheme.is_split() ? static_cast<float>(use.number("left_gain")) : 1;
    std::vector<Stored> inputs{dense.input, upload_weight(lowering, dense.weight, bias, precision, gain)};
    if (operands[kResidualOperand]) {
        inputs.push_back(lowering.place(*operands[kResidualOperand], dense.arrangement));
        use.check().tiled("the residual", inputs.back().spec, {DataFormat::Float16_b});
    }

    Route route{.product = {.name = dense.name,
                            .parts = {{.x = dense.input.spec, .width = dense.weight.shape().back()}},
                            .windows = dense.windows,
                            .term_format = dense.input.spec.format,
                            .right = inputs[1].spec,
                            .right_terms = scheme.weight_terms,
                            .has_bias = bias.has_value(),
                            .fidelity = scheme.fidelity.value_or(has_gain ? MathFidelity::HiFi2 : MathFidelity::HiFi3),
                            .epilogue = compile_epilogue(use.find<Formula>("epilogue"), format),
                            .output = lowering.activation(dense.arrangement.stored_shape(dense.output))}};
    if (scheme.is_split()) {
        route = route_terms(route.product, precision, lowering.target());
    }
    if (const std::optional<SplitProblem> building = route.building) {
        const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
            SplitProblem placed = *building;
            placed.parts.front().x = specs.front();
            placed.memory = outputs.front().memory;
            return cached_plan(plan_split_operand, placed, target);
        };
        inputs.front() = lowering.add_step({dense.input}, {route.product.parts.front().x}, planner).front();
    }
    return lowering.result(add_matmul(lowering, route.product, std::move(inputs)), dense.output, dense.arrangement);
}

std::vector<Definition> define_linear() {
    return {{{"linear", "", with_dense_parameters({})}, linear_shape, lower_linear}};
}

}  // namespace tilefuse::ops
