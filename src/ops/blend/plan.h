// The step that makes weighted sums of a matrix's rows on the matrix unit.
#pragma once

#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// The weights of a tile row are then within reach of 16 bits.
inline constexpr std::uint32_t kMostBlendedTaps = 512;

/// `positions` and `weights` are as `blend` takes them. A negative position is no tap. Both tensors are bf16.
Stored add_blending(Lowering& lowering, const Stored& source, const Array& positions, const Stored& weights,
                    std::uint32_t rows);

}  // namespace tilefuse::ops
