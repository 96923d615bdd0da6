#pragma once

#include <cstdint>

#include "abi/memory_map.h"

inline constexpr std::uint32_t NUM_CIRCULAR_BUFFERS = tilefuse::abi::kBufferCount;
inline constexpr std::uint32_t CIRCULAR_BUFFER_COMPUTE_ADDR_SHIFT = tilefuse::abi::kComputeAddressShift;
inline constexpr std::uint32_t CIRCULAR_BUFFER_COMPUTE_WORD_SIZE = 1U << CIRCULAR_BUFFER_COMPUTE_ADDR_SHIFT;
