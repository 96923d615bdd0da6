#include "ops/linear/balance.h"

#include <algorithm>
#include <cmath>

#include "ops/elementwise/plan.h"

namespace tilefuse::ops {
namespace {

/// Between the norms of two channels' weights. Up to here, `block` stays within `hilo`'s bound whatever the sizes of
/// the inputs.
constexpr double kHarmlessRatio = 6;
/// The scale of a channel whose weights are all zero.
constexpr double kLeastScale = 0x1p-100;

/// Calls `visit(index, channel)` for each of the weight's values.
template <class Visit>
void for_each_value(const WeightView& weight, const Visit& visit) {
    const std::size_t outputs = weight.shape[0];
    const std::size_t channels = weight.shape[1];
    const std::size_t taps = weight.values.size() / outputs / channels;
    std::size_t index = 0;
    for (std::size_t output = 0; output < outputs; ++output) {
        const std::size_t first = output / (outputs / weight.groups) * channels;
        for (std::size_t channel = first; channel < first + channels; ++channel) {
            for (const std::size_t end = index + taps; index < end; ++index) {
                visit(index, channel);
            }
        }
    }
}

}  // namespace

Array::Values balancing_scales(const WeightView& weight) {
    std::vector<double> squares(std::size_t{weight.shape[1]} * weight.groups);
    for_each_value(weight, [&](std::size_t index, std::size_t channel) {
        squares[channel] += static_cast<double>(weight.values[index]) * weight.values[index];
    });
    const auto [least, most] = std::ranges::minmax(squares);
    Array::Values scales;
    if (std::isfinite(most) && most > kHarmlessRatio * kHarmlessRatio * least) {
        for (const double square : squares) {
            const double ratio = std::max(kLeastScale, std::sqrt(square / most));
            scales.push_back(static_cast<float>(std::exp2(std::round(std::log2(ratio)))));
        }
    }
    return scales;
}

Array::Values divided_by(const WeightView& weight, std::span<const float> scales) {
    Array::Values values(weight.values.size());
    for_each_value(weight, [&](std::size_t index, std::size_t channel) {
        values[index] = weight.values[index] / scales[channel];
    });
    return values;
}

void balance(Lowering& lowering, const Checks& check, Operand& x, const Arrangement& arrangement, Array& weight,
             std::uint32_t groups) {
    if (lowering.arithmetic().weights != Precision::Block) {
        return;
    }
    const Array::Values scales = balancing_scales({weight.values(), weight.shape(), groups});
    if (scales.empty()) {
        return;
    }
    Shape shape(x.rank(), 1);
    shape[arrangement.order.back()] = static_cast<std::uint32_t>(scales.size());
    // bf16 holds powers of two, and the matrix unit can broadcast it.
    const Shape row = arrangement.stored_shape(shape);
    const Stored factors = lowering.upload({row, DataFormat::Float16_b}, Array(row, scales));
    x = add_elementwise(lowering, check, term(Function::Multiply, {operand(0), operand(1)}),
                        {lowering.result(lowering.place(x, arrangement), x.shape(), arrangement),
                         lowering.result(factors, shape, arrangement)});
    weight = {weight.shape(), [=] { return divided_by({weight.values(), weight.shape(), groups}, scales); }};
}

}  // namespace tilefuse::ops
