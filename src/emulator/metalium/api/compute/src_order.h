#pragma once

#include <cstdint>

namespace ckernel {

/// Reverse puts the first buffer in SrcB and the second in SrcA, as a matmul needs them.
enum class SrcOrder : std::uint8_t { Regular, Reverse };

}  // namespace ckernel
