// Scale, mask and softmax in one program, after one that levels any mask.
#pragma once

#include <optional>

#include "tilefuse/core/tensor.h"

namespace tilefuse::ops {

struct SoftmaxOptions {
    float scale = 1;
    /// Tiled bf16 or fp32, as wide as x. Each of its other axes is x's, 1 or absent. It may hold minus infinity.
    std::optional<Tensor> mask = std::nullopt;
    std::optional<MemoryConfig> memory = std::nullopt;  ///< of the output; by default, where x is
};

/// softmax(x * scale + mask) over the last axis of tiled bf16 or fp32. A row that is masked whole gives zeros.
Tensor softmax(const Tensor& x, const SoftmaxOptions& options = {});

}  // namespace tilefuse::ops
