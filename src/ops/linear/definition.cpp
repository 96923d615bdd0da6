// The linear as a node of graphs. The eager call, in linear.cpp, takes a weight that has been prepared.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ops/common/cost.h"
#include "ops/linear/balance.h"
#include "ops/linear/dense.h"
#include "ops/linear/route.h"
#include "ops/linear/scheme.h"
#include "ops/linear/turned.h"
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

/// Each output's weights less their mean. That changes nothing for inputs whose own mean is zero.
Array centred(const Array& weight) {
    return {weight.shape(), [weight] {
                Array::Values values = weight.values();
                const std::uint32_t inputs = weight.shape().back();
                for (auto row = values.begin(); row != values.end(); row += inputs) {
                    const auto mean = static_cast<float>(std::accumulate(row, row + inputs, 0.0) / inputs);
                    std::for_each(row, row + inputs, [mean](float& value) { value -= mean; });
                }
                return values;
            }};
}

std::vector<Operand> lower_linear(Lowering& lowering, Operands x, const Use& use) {
    if (const std::optional<Operand> turned = add_turned_linear(lowering, x, use, linear_shape(use).front())) {
        return {*turned};
    }
    Operand input = *x[0];
    Array weight = weight_of(lowering, *x[1], use);
    const Arrangement arrangement = lowering.rows_along(input, input.rank() - 1);
    balance(lowering, use.check(), input, arrangement, weight);
    const Dense dense{"linear",
                      {{lowering.place(input, arrangement)}},
                      std::nullopt,
                      use.has("norm_eps") ? centred(weight) : weight,
                      linear_shape(use).front(),
                      arrangement,
                      use.has("norm_eps") ? std::optional(static_cast<float>(use.number("norm_eps"))) : std::nullopt};
    return {add_dense(lowering, dense, x, use)};
}

/// Its error grows most from coarse weights: a folded BatchNorm makes them uneven, and its input has a large mean,
/// which turns their rounding into an offset of the whole channel.
bool is_pointwise(const Dense& dense) { return dense.name == "conv2d" && !dense.windows; }

/// Below this size, Bfp8_b would save it about a microsecond of DRAM's time at most.
bool keeps_bf16(const Dense& dense) {
    constexpr std::uint64_t kLeastWeights = 1 << 19;
    return is_pointwise(dense) && element_count(dense.weight.shape()) < kLeastWeights;
}

/// Whether Bfp8_b weights are rounded to the 5 bits of the matrix unit's first phase, which halves its time. That
/// nearly doubles the layer's error, so it has to save more than a launch.
bool takes_one_phase(const Dense& dense, const Board& board) {
    const auto [rows, columns] = TensorSpec{dense.arrangement.stored_shape(dense.output)}.page_grid();
    const double saved =
        cost::tile_product(MathFidelity::LoFi) * columns / (dense.windows ? dense.windows->bundles : 1);
    const double tiles = static_cast<double>(rows) * ceil_div(dense.weight.shape().back(), kTileSide);
    const bool waits_for_windows =
        dense.windows && !dense.windows->are_panes && 2 * saved < dense.windows->tile_cycles().spreading;
    return !is_pointwise(dense) && !waits_for_windows && saved * tiles > cost::kLaunch * board.core_count();
}

float to_first_phase(float value) {
    constexpr std::uint32_t kLastBit = 1U << 19;
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::bit_cast<float>((bits + kLastBit / 2 - 1 + (bits / kLastBit & 1)) & ~(kLastBit - 1));
}

Stored upload_weight(Lowering& lowering, const Array& weight, const std::optional<Array>& bias, Precision precision,
                     float gain, bool is_one_phase, const PartSpecs& parts) {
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
            std::ranges::for_each(
                values, [&](float& value) { value = is_one_phase ? to_first_phase(value * gain) : value * gain; });
            const HostWeight host{values, outputs, inputs, bias ? std::span(bias->values()) : std::span<const float>()};
            return PreparedWeight(backend, host, options).tiles_for(features);
        });
}

}  // namespace

std::vector<Parameter> with_dense_parameters(std::vector<Parameter> own) {
    own.insert(own.begin(), {{"input"}, {"weight", Kind::Weight}, {"bias", Kind::Weight, kOptional}});
    own.insert(own.end(), {{"residual", Kind::Tensor, kOptional, Access::GraphOnly},
                           {"epilogue", Kind::Formula, kOptional, Access::GraphOnly},
                           {"adds_last", Kind::Flag, false, Access::GraphOnly},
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
        parts.push_back(
            {.x = x.spec,
             .width = dense.windows && !dense.windows->are_panes ? dense.weight.shape().back() : x.spec.columns()});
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
    const Precision precision =
        wanted == Precision::Bfp8 && (!has_gain || keeps_bf16(dense)) ? Precision::Bf16 : wanted;
    const Scheme scheme = scheme_of(precision);
    const auto bias =
        operands[kBiasOperand] ? std::optional(weight_of(lowering, *operands[kBiasOperand], use)) : std::nullopt;
    // A norm makes up for the dropped bit by itself, and its statistics need two phases.
    const bool drops_bit = has_gain && !dense.norm_eps;
    const bool is_one_phase =
        precision == Precision::Bfp8 && drops_bit && takes_one_phase(dense, lowering.target().board);
    const MathFidelity fidelity = is_one_phase ? MathFidelity::LoFi
                                  : has_gain   ? MathFidelity::HiFi2
                                               : MathFidelity::HiFi3;
    const float gain = drops_bit && !scheme.is_split() ? static_cast<float>(use.number("left_gain")) : 1;
    const PartSpecs features =
        dense.windows ? PartSpecs{{.x = parts.front().x, .width = dense.weight.shape().back()}} : parts;
    std::vector<Stored> right{upload_weight(lowering, dense.weight, bias, precision, gain, is_one_phase, features)};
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
                            .norm_eps = dense.norm_eps,
                            .fidelity = scheme.fidelity.value_or(fidelity),
                            .adds_last = use.flag("adds_last"),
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

bool gains_by_norm(const Shape& input, std::uint32_t outputs, bool has_short_weights, const Board& board) {
    constexpr std::uint32_t kMostTiles = 32;
    constexpr std::uint32_t kMostHeldTiles = 256;
    /// Of a norm's own program, beside its launch and its arithmetic.
    constexpr double kMovingCycles = 2000;
    const std::uint32_t k = input.back() / kTileSide;
    const std::uint32_t columns = ceil_div(outputs, kTileSide);
    const double rows = std::ceil(static_cast<double>(element_count(input)) / input.back() / kTileSide);
    // Unless the weight is small, cores share rows, and have to hold theirs.
    const bool is_held = std::min<double>(columns, std::ceil(rows / board.grid.y)) * k <= kMostHeldTiles;
    const double second_phases =
        has_short_weights ? cost::tile_product(MathFidelity::LoFi) * rows * k * columns / board.core_count() : 0;
    return input.back() % kTileSide == 0 && k <= kMostTiles && is_held && second_phases < cost::kLaunch + kMovingCycles;
}

std::vector<Definition> define_linear() {
    return {{{"linear", "", with_dense_parameters({{"norm_eps", Kind::Number, kOptional, Access::GraphOnly}})},
             linear_shape,
             lower_linear},
            define_linear_of_parts()};
}

}  // namespace tilefuse::ops
