// fp32 on a processor with no floating-point unit.
#pragma once

#include <cstdint>

inline constexpr uint32_t FLOAT32_SIGN_MASK = 0x80000000;
inline constexpr uint32_t FLOAT32_EXPONENT_MASK = 0x7F800000;
inline constexpr uint32_t FLOAT32_MANTISSA_MASK = 0x007FFFFF;
inline constexpr uint32_t FLOAT32_MAGNITUDE_MASK = FLOAT32_EXPONENT_MASK | FLOAT32_MANTISSA_MASK;
inline constexpr uint32_t POS_INF_FLOAT32 = FLOAT32_EXPONENT_MASK;
inline constexpr uint32_t NEG_INF_FLOAT32 = FLOAT32_SIGN_MASK | POS_INF_FLOAT32;
inline constexpr uint32_t NAN_FLOAT32 = FLOAT32_MAGNITUDE_MASK;

/// IEEE's `>` on bit patterns.
inline bool float32_greater(uint32_t f32_a, uint32_t f32_b) {
    const auto is_number = [](uint32_t bits) { return (bits & FLOAT32_MAGNITUDE_MASK) <= POS_INF_FLOAT32; };
    const auto rank = [](uint32_t bits) {
        const auto magnitude = static_cast<int32_t>(bits & FLOAT32_MAGNITUDE_MASK);
        return (bits & FLOAT32_SIGN_MASK) != 0 ? -magnitude : magnitude;
    };
    return is_number(f32_a) && is_number(f32_b) && rank(f32_a) > rank(f32_b);
}
