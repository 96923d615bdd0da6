// Plans scale, mask and softmax.
#pragma once

#include <optional>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

struct SoftmaxProblem {
    TensorSpec input;
    std::optional<TensorSpec> mask;
    float scale = 1;
    MemoryConfig memory;

    bool operator==(const SoftmaxProblem&) const = default;
};

/// The inputs are x and any mask.
Planned plan_softmax(const SoftmaxProblem& problem, const Target& target);

}  // namespace tilefuse::ops
