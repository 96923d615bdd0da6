// Plans attention.
#pragma once

#include "ops/attention/problem.h"
#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

/// The inputs are Q, K, V and any mask.
Planned plan_attention(const AttentionProblem& problem, const Target& target);

}  // namespace tilefuse::ops
