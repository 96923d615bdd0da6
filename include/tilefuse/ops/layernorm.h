// LayerNorm over the last axis, alone or fused with the residual add before it.
#pragma once

#include <cstdint>
#include <optional>

#include "tilefuse/core/tensor.h"

namespace tilefuse::ops {

struct LayerNormOptions {
    float eps = 1e-6F;
    std::optional<MemoryConfig> memory = std::nullopt;      ///< of the norm; by default, where x is
    std::optional<MemoryConfig> sum_memory = std::nullopt;  ///< of the sum; by default, where the norm goes
    /// How many cores share a tile row. By default, the number that the planner estimates to be fastest.
    std::optional<std::uint32_t> cores_per_row = std::nullopt;
};

struct SumAndNorm {
    Tensor sum;
    Tensor norm;
};

// x is tiled bf16 or fp32, [..., W] with W up to 16,384; the results take its shape and format. `weight` and `bias` are
// tiled bf16 or fp32, [1, W].

Tensor layernorm(const Tensor& x, const Tensor& weight, const Tensor& bias, const LayerNormOptions& options = {});

/// x + residual, and the LayerNorm of that sum as it is returned.
SumAndNorm add_layernorm(const Tensor& x, const Tensor& residual, const Tensor& weight, const Tensor& bias,
                         const LayerNormOptions& options = {});

// Without a weight and a bias, which is faster. A linear that follows can take them into its own.

Tensor plain_layernorm(const Tensor& x, const LayerNormOptions& options = {});
SumAndNorm add_plain_layernorm(const Tensor& x, const Tensor& residual, const LayerNormOptions& options = {});

}  // namespace tilefuse::ops
