#include "ops/linear/turned.h"

#include <algorithm>

#include "ops/linear/dense.h"
#include "ops/matmul/plan.h"

namespace tilefuse::ops {
namespace {

/// Each of a stack's products reads the weight for itself.
constexpr std::uint64_t kMostTurnedWeights = 1 << 18;

/// The weight, and then any bias in a column of tiles of its own: its bf16, and the rest in the next group of products.
Array with_bias_column(const Array& weight, const std::optional<Array>& bias) {
    constexpr std::size_t kProductGroup = 8;
    const std::uint32_t inputs = weight.shape().back();
    const std::uint32_t first = round_up(inputs, kTileSide);
    if (!bias) {
        return weight;
    }
    return {{weight.shape().front(), first + kTileSide}, [=] {
                Array::Values values;
                const float* row = weight.values().data();
                for (const float value : bias->values()) {
                    const std::size_t start = values.size();
                    values.insert(values.end(), row, row + inputs);
                    row += inputs;
                    values.resize(start + first + kTileSide);
                    values[start + first] = from_bfloat16(to_bfloat16(value));
                    values[start + first + kProductGroup] = value - values[start + first];
                }
                return values;
            }};
}

}  // namespace

std::optional<Operand> add_turned_linear(Lowering& lowering, Operands operands, const Use& use, const Shape& shape) {
    const Operand& x = *operands[0];
    const std::optional<Stored> stored = lowering.storage_of(x);
    constexpr DataFormat kBf16 = DataFormat::Float16_b;
    if (!stored || stored->spec.format != kBf16 || lowering.arithmetic().activations != kBf16 || x.rank() < 2 ||
        x.shape().back() == 1 || element_count(use.shape(1)) > kMostTurnedWeights || use.has("norm_eps")) {
        return std::nullopt;
    }
    Arrangement arrangement = lowering.arrangement_of(x);
    arrangement.first_row = std::max(arrangement.first_column, 1U) - 1;
    const Shape matrices = arrangement.stored_shape(x.shape());
    if (arrangement.first_column == 0 || arrangement.order[arrangement.first_row] != x.rank() - 1 ||
        stored->spec.columns() != matrices.back() || matrices.back() < kTileSide ||
        !lowering.find_columns(lowering.permute(x, arrangement.order), matrices)) {
        return std::nullopt;
    }

    const auto& bias = operands[kBiasOperand];
    const Array weight = with_bias_column(weight_of(lowering, *operands[1], use),
                                          bias ? std::optional(weight_of(lowering, *bias, use)) : std::nullopt);
    std::vector<Stored> inputs{lowering.upload({weight.shape(), kBf16}, weight), lowering.place(x, arrangement)};
    if (operands[kResidualOperand]) {
        inputs.push_back(lowering.place(*operands[kResidualOperand], arrangement));
        use.check().tiled("the residual", inputs.back().spec, {kBf16});
    }
    // Below HiFi3 the weight, on the left, would lose its last bit.
    const MatmulProblem problem{.name = "linear",
                                .parts = {{.x = inputs.front().spec, .width = x.shape().back()}},
                                .right_is = MatmulProblem::Right::Activation,
                                .has_left_bias = bias.has_value(),
                                .fidelity = MathFidelity::HiFi3,
                                .adds_last = use.flag("adds_last"),
                                .epilogue = compile_epilogue(use.find<Formula>("epilogue"), kBf16),
                                .output = lowering.activation(arrangement.stored_shape(shape))};
    return lowering.result(add_matmul(lowering, problem, std::move(inputs)), shape, arrangement);
}

}  // namespace tilefuse::ops
