// Balancing a `block` weight. The split keeps 15 bits below the largest of a value's neighbours along K. That is too
// few if a large input has small weights, and so drowns inputs that count as much. Each input channel is therefore
// multiplied by the size of its weights, as a power of two, and the weights are divided by it.
#pragma once

#include <span>

#include "ops/common/checks.h"
#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// A weight's shape is `[outputs, channels / groups, ...]`.
struct WeightView {
    std::span<const float> values;
    Shape shape;
    std::uint32_t groups = 1;
};

/// A power of two of at most 1 for each input channel, or none if the channels are alike enough as they are.
Array::Values balancing_scales(const WeightView& weight);
Array::Values divided_by(const WeightView& weight, std::span<const float> scales);

/// If the lowering's weights are `block` and this one needs it: replaces it, and `x`, whose channels are the
/// columns of `arrangement`.
void balance(Lowering& lowering, const Checks& check, Operand& x, const Arrangement& arrangement, Array& weight,
             std::uint32_t groups = 1);

}  // namespace tilefuse::ops
