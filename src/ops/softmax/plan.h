// Plans scale, mask and softmax.
#pragma once

#include <optional>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

struct SoftmaxProblem {
    TensorSpec input;
    std::optional<TensorSpec> mask = std::nullopt;
    float scale = 1;
    MemoryConfig memory;
    /// If set, the result is the scores less their row's maximum, in this format, and not their softmax. See level.h.
    std::optional<DataFormat> levels_to = std::nullopt;

    bool operator==(const SoftmaxProblem&) const = default;
};

/// The inputs are x and any mask.
Planned plan_softmax(const SoftmaxProblem& problem, const Target& target);

}  // namespace tilefuse::ops
