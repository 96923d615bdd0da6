// Levels an additive mask: subtracts from each row its maximum, unless the row is masked whole. A softmax is the same
// either way, but the scores that count keep their low bits only if what is added to them is near 0.
#pragma once

#include "ops/common/checks.h"
#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// In fp32, by a program of its own.
Tensor levelled(const Checks& checks, const Tensor& mask);

/// The same as a step whose result has `format`, and which all users of the mask share. A constant needs no step: it
/// is levelled before it is loaded, as a weight is prepared.
Stored place_levelled(Lowering& lowering, const Checks& checks, const Operand& mask, DataFormat format);

}  // namespace tilefuse::ops
