// The matrix unit's roundings in float lanes.
//
// A sum that starts at 1.5 x 2^23 times some unit, a *rounder*, and stays near it rounds whatever is added to a
// multiple of that unit. The host sends ties to even, so each addend is first nudged the way that the chip sends them.
// Nothing here depends on whether the host fuses a product with a sum.
#if defined(TILEFUSE_SIMD_FLOAT_UNIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_FLOAT_UNIT_INL_H
#undef TILEFUSE_SIMD_FLOAT_UNIT_INL_H
#else
#define TILEFUSE_SIMD_FLOAT_UNIT_INL_H
#endif

#include "emulator/arithmetic/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// A factor that moves a value of up to 12 bits off any tie, away from zero, and no further.
inline constexpr float kNudgeAway = 1.0F + 0x1p-15F;

/// The rounder that keeps kProductFractionBits below the exponent of `exponent_fields`.
HWY_INLINE Floats product_rounder(Ints exponent_fields) {
    return as_floats(exponent_fields + ints(in_exponent_field(kMantissaBits - kProductFractionBits) + kHiddenBit / 2));
}

HWY_INLINE Floats add_away(Floats values, Floats rounded_sums) {
    return hn::MulAdd(values, floats(kNudgeAway), rounded_sums);
}

/// The two parts of an operand that the multipliers see, at their true size.
struct Slices {
    Floats high;
    Floats low;
};

HWY_INLINE Slices slice(Ints bits, int high_mantissa_bits, int used_mantissa_bits) {
    const Floats high = as_floats(bits & ints(leading_mask(high_mantissa_bits)));
    return {high, as_floats(bits & ints(leading_mask(used_mantissa_bits))) - high};
}

HWY_INLINE Slices slice_src_a(Ints bits) { return slice(bits, kSrcASliceBits - 1, 2 * kSrcASliceBits - 1); }
HWY_INLINE Slices slice_src_b(Ints bits) { return slice(bits, kSrcBSliceBits - 1, kTf32MantissaBits); }

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
