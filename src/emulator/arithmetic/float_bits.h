// The fields of an fp32 bit pattern, and how the matrix unit slices them.
#pragma once

#include <cstdint>

#include "emulator/arithmetic/tile.h"

namespace tilefuse::arithmetic {

inline constexpr int kMantissaBits = 23;
inline constexpr int kTf32MantissaBits = 10;
inline constexpr int kBf16MantissaBits = 7;
inline constexpr int kBf16Shift = kMantissaBits - kBf16MantissaBits;
inline constexpr int kExponentBias = 127;
inline constexpr int kMaxExponent = 255;

inline constexpr uint32_t kSignBit = 0x80000000;
inline constexpr uint32_t kMagnitudeMask = ~kSignBit;
inline constexpr uint32_t kExponentMask = 0x7F800000;
inline constexpr uint32_t kMantissaMask = 0x007FFFFF;
inline constexpr uint32_t kHiddenBit = 0x00800000;
inline constexpr uint32_t kInfinity = kExponentMask;
inline constexpr uint32_t kQuietNan = 0x7FC00000;

/// Sign, exponent and the leading `mantissa_bits`.
constexpr uint32_t leading_mask(int mantissa_bits) { return ~0U << (kMantissaBits - mantissa_bits); }

constexpr uint32_t precision_mask(Precision precision) {
    if (precision == Precision::Fp32) {
        return ~0U;
    }
    return leading_mask(precision == Precision::Tf32 ? kTf32MantissaBits : kBf16MantissaBits);
}

constexpr int exponent_of(uint32_t bits) { return static_cast<int>((bits & kExponentMask) >> kMantissaBits); }

/// The chip's fp16 has no denormals, and no infinity: its highest exponent is an ordinary one, and it saturates there.
constexpr uint32_t to_fp16(uint32_t bits) {
    constexpr int kLowest = kExponentBias - 14;
    constexpr int kHighest = kExponentBias + 16;
    if (exponent_of(bits) < kLowest) {
        return 0;
    }
    const uint32_t largest = (bits & kSignBit) | kHighest << kMantissaBits | kMantissaMask;
    return (exponent_of(bits) > kHighest ? largest : bits) & precision_mask(Precision::Tf32);
}

/// A product has this many fractional bits, and so has a sum of products.
inline constexpr int kProductFractionBits = 10;
/// Products are summed in groups of eight, and one instruction adds two such groups to DEST.
inline constexpr uint32_t kGroupSize = 8;
inline constexpr size_t kGroups = kTileSide / kGroupSize;
inline constexpr size_t kGroupPairs = kGroups / 2;

/// The multipliers are 5 x 7 bits, hidden bit included. Odd phases take SrcA's low part, phases 2 and 3 SrcB's.
inline constexpr int kSrcASliceBits = 5;
inline constexpr int kSrcBSliceBits = 7;
constexpr bool takes_low_src_a(uint32_t phase) { return (phase & 1U) != 0; }
constexpr bool takes_low_src_b(uint32_t phase) { return (phase & 2U) != 0; }

inline constexpr uint32_t kMaxPhases = phase_count(MathFidelity::HiFi4);

/// How far a phase's products lie below those of phase 0, in binary places.
constexpr int phase_shift(uint32_t phase) {
    return (takes_low_src_a(phase) ? kSrcASliceBits : 0) + (takes_low_src_b(phase) ? kSrcBSliceBits : 0);
}

/// A block format's element is its 7-bit magnitude times 2^(shared exponent - kExponentBias - kBlockFractionBits).
inline constexpr int kBlockFractionBits = 6;
inline constexpr uint32_t kBlockMagnitudeMask = 0x7F;
inline constexpr uint32_t kBlockSignBit = 0x80;

}  // namespace tilefuse::arithmetic
