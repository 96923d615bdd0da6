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
    const Dense dense{
        "linear", {{lowering.place(input, arrangement)}}, std::nullopt, weight, linear_shape(use).front(), arrangement};
    return {add_dense(lowering, dense, x, use)};
}

Stored upload_weight(Lowering& lowering, const Array& weight, const std::optional<Array>& bias, Precision precision,
                     float gain, const PartSpecs& parts) {
    const std::uint32_t outputs = weight.shape().front();
    const std::uint32_t inputs = weight.shape().back();
    WeightOptions options{precision};
    std::vector<PreparedWeight::Features> features;
    for (const PartSpec& part : parts) {
        features.push_back({features.empty() ? 0 : features.back().first + features.back().count, part.width});
        options.part_widths.push_back(part.width);
    }
    return lowering.upload(
        weight_spec(precision, k_tiles_of(parts) * kTileSide, outputs, bias.has_value()), [=](Backend& backend) {
            Array::Values values = weight.values();
            std::ranges::for_each(values, [&](float& value) { value *= gain; });
            const HostWeight host{values, outputs, inputs, bias ? std::span(bias->values()) : std::span<const float>()};
            return PreparedWeight(backend, host, options).tiles_for(features);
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
    PartSpecs parts;
    std::vector<Stored> inputs;
    for (const auto& [x, skip] : dense.parts) {
        parts.push_back({.x = x.spec, .width = dense.windows ? dense.weight.shape().back() : x.spec.columns()});
        inputs.push_back(x);
        if (skip) {
            parts.back().skip = inputs.emplace_back(*skip).spec;
        }
    }
    for (const Stored& input : inputs) {
        use.check().tiled("the input", input.spec, {DataFormat::Float16_b, format});
    }
    const bool has_skips = inputs.size() > parts.size();
    // An input that keeps all its bits is a network's first layer or an eager call, which is not worth Bfp8_b weights.
    const bool has_gain = use.has("left_gain");
    const Precision wanted = lowering.arithmetic().weights;
    const Precision precision = wanted == Precision::Bfp8 && !has_gain ? Precision::Bf16 : wanted;
    const Scheme scheme = scheme_of(precision);
    const auto bias =
        operands[kBiasOperand] ? std::optional(weight_of(lowering, *operands[kBiasOperand], use)) : std::nullopt;
    const float gain = has_gain && !scheme.is_split() ? static_cast<float>(use.number("left_gain")) : 1;
    std::vector<Stored> right{upload_weight(lowering, dense.weight, bias, precision, gain, parts)};
    if (operands[kResidualOperand]) {
        right.push_back(lowering.place(*operands[kResidualOperand], dense.arrangement));
        use.check().tiled("the residual", right.back().spec, {DataFormat::Float16_b});
    }

    Route route{.product = {.name = dense.name,
                            .parts = parts,
                            .windows = dense.windows,
                            .term_format = parts.front().x.format,
                            .right = right.front().spec,
                            .right_terms = scheme.weight_terms,
                            .has_bias = bias.has_value(),
                            .fidelity = scheme.fidelity.value_or(has_gain ? MathFidelity::HiFi2 : MathFidelity::HiFi3),
                            .epilogue = compile_epilogue(use.find<Formula>("epilogue"), format),
                            .output = lowering.activation(dense.arrangement.stored_shape(dense.output))}};
    if (scheme.is_split() || has_skips) {
        route = route_terms(route.product, precision, lowering.target());
    }
    if (const std::optional<SplitProblem> building = route.building) {
        const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
            SplitProblem placed = *building;
            place_parts(placed.parts, specs);
            placed.memory = outputs.front().memory;
            return cached_plan(plan_split_operand, placed, target);
        };
        inputs.assign(parts.size(), lowering.add_step(inputs, {route.product.parts.front().x}, planner).front());
    }
    inputs.insert(inputs.end(), right.begin(), right.end());
    return lowering.result(add_matmul(lowering, route.product, std::move(inputs)), dense.output, dense.arrangement);
}

std::vector<Definition> define_linear() {
    return {{{"linear", "", with_dense_parameters({})}, linear_shape, lower_linear}, define_linear_of_parts()};
}

}  // namespace tilefuse::ops
