// Run-time indices, which are fp32 numbers, on a processor that has no floats.
#pragma once

#include <cstdint>

namespace tilefuse::kernel {

constexpr uint32_t kNoPosition = ~0U;

/// From the bits of an fp32 number, which is cut towards zero and counts from the end if it is negative.
inline uint32_t position_of(uint32_t bits, uint32_t length) {
    constexpr uint32_t kLeadingBit = 1U << 31;
    const int32_t exponent = static_cast<int32_t>(bits >> 23 & 0xFF) - 127;
    if (exponent < 0 || exponent > 24) {
        return exponent < 0 ? 0 : kNoPosition;
    }
    const uint32_t magnitude = (bits << 8 | kLeadingBit) >> (31 - exponent);
    const uint32_t position = (bits & kLeadingBit) != 0 ? length - magnitude : magnitude;
    return position < length ? position : kNoPosition;
}

}  // namespace tilefuse::kernel
