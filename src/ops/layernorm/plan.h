// Plans LayerNorm, with or without the residual add.
#pragma once

#include <optional>

#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

struct LayerNormProblem {
    TensorSpec input;
    std::optional<TensorSpec> residual;
    /// Both or neither.
    std::optional<TensorSpec> weight;
    std::optional<TensorSpec> bias;
    float eps = 0;
    MemoryConfig norm_memory;
    MemoryConfig sum_memory;
    std::optional<std::uint32_t> partners;

    bool operator==(const LayerNormProblem&) const = default;
};

/// The inputs are x, any weight and bias, and any residual. The outputs are the sum, if any, and the norm.
Planned plan_layernorm(const LayerNormProblem& problem, const Target& target);

}  // namespace tilefuse::ops
