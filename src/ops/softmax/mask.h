// Checks an additive mask against the scores and finds its layout.
#pragma once

#include "ops/common/checks.h"
#include "ops/softmax/mask_layout.h"

namespace tilefuse::ops {

void check_mask_format(const Checks& checks, const TensorSpec& mask);

/// Throws InvalidInput unless the mask is as wide as the scores and broadcasts to them.
contract::MaskLayout mask_layout(const Checks& checks, const TensorSpec& mask, const Shape& scores);

}  // namespace tilefuse::ops
