// The program that takes the maxima of windows in panes.
#pragma once

#include "ops/pool/plan.h"

namespace tilefuse::ops {

/// The image must be bf16, and its windows must suit panes.
Planned plan_maximum(const PoolProblem& problem, const Target& target);

}  // namespace tilefuse::ops
