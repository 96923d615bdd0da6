// Between the layout of a linear's features and that of attention's heads.
#pragma once

#include <cstdint>
#include <optional>

#include "tilefuse/core/tensor.h"

namespace tilefuse::ops {

struct HeadsOptions {
    std::optional<MemoryConfig> memory = std::nullopt;  ///< of the outputs; by default, where the input is
};

struct QueryKeyValue {
    Tensor query;
    Tensor key;
    Tensor value;
};

// Both take tiled bf16, fp32 or Bfp8_b, and copy values exactly. The one exception is Bfp8_b with a head size that is
// not a multiple of 16: values then share an exponent with other neighbours than before, and are rounded to it.

/// [B, S, 3*H*D] -> 3 x [B, H, S, D]. The columns hold all heads of Q, then those of K, then those of V.
QueryKeyValue split_heads(const Tensor& qkv, std::uint32_t num_heads, const HeadsOptions& options = {});

/// [B, H, S, D] -> [B, S, H*D]
Tensor merge_heads(const Tensor& heads, const HeadsOptions& options = {});

}  // namespace tilefuse::ops
