// Resizing as one resampling of rows for each axis.
#pragma once

#include "ops/lowering/lowering.h"
#include "ops/resize/taps.h"

namespace tilefuse::ops {

/// `axes` has one entry for each of x's last axes. Positions that are left out are `fill`. With `as_planes`, an
/// image of pixels by channels first becomes one matrix for each channel.
Operand add_resize(Lowering& lowering, const std::string& name, Operand x, const std::vector<AxisResize>& axes,
                   float fill = 0, bool as_planes = false);

}  // namespace tilefuse::ops
