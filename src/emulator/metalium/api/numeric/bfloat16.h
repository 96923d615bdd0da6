// bf16 on a processor with no floating-point unit.
#pragma once

#include <cstdint>

inline constexpr uint16_t BFLOAT16_SIGN_MASK = 0x8000;
inline constexpr uint16_t BFLOAT16_EXPONENT_MASK = 0x7F80;
inline constexpr uint16_t BFLOAT16_MANTISSA_MASK = 0x007F;
inline constexpr uint16_t BFLOAT16_MAGNITUDE_MASK = BFLOAT16_EXPONENT_MASK | BFLOAT16_MANTISSA_MASK;
inline constexpr uint16_t POS_INF_BFLOAT16 = BFLOAT16_EXPONENT_MASK;
inline constexpr uint16_t NEG_INF_BFLOAT16 = BFLOAT16_SIGN_MASK | POS_INF_BFLOAT16;
inline constexpr uint16_t NAN_BFLOAT16 = BFLOAT16_MAGNITUDE_MASK;

struct FloatBits {
    uint16_t high16;
    uint16_t low16;

    explicit FloatBits(float value)
        : high16(__builtin_bit_cast(uint32_t, value) >> 16), low16(__builtin_bit_cast(uint32_t, value)) {}
};

inline float bf16_to_fp32(uint16_t bf16) { return __builtin_bit_cast(float, uint32_t{bf16} << 16); }

inline uint16_t fp32_to_bf16_truncate(float x) { return FloatBits(x).high16; }

/// To nearest, ties to even.
inline uint16_t fp32_to_bf16(float x) {
    constexpr uint16_t kHalf = 0x8000;
    const FloatBits bits(x);
    return bits.high16 + (bits.low16 > kHalf || (bits.low16 == kHalf && bits.high16 % 2 != 0));
}

/// Orders bit patterns, so +0 is above -0 and a NaN lies beyond the infinity of its sign.
inline bool bfloat16_greater(uint16_t bf16_a, uint16_t bf16_b) {
    const auto rank = [](uint16_t bits) { return (bits & BFLOAT16_SIGN_MASK) != 0 ? -int{bits} : int{bits}; };
    return rank(bf16_a) > rank(bf16_b);
}
