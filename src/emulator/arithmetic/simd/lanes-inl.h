// Short names for vectors of 32-bit lanes, and the fields of the floats in them.
#if defined(TILEFUSE_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_LANES_INL_H
#undef TILEFUSE_SIMD_LANES_INL_H
#else
#define TILEFUSE_SIMD_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "emulator/arithmetic/float_bits.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<int32_t> kInts;
inline constexpr hn::ScalableTag<uint32_t> kUnsigned;
inline constexpr hn::ScalableTag<float> kFloats;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using IntMask = hn::Mask<hn::ScalableTag<int32_t>>;
inline constexpr uint32_t kLanes = hn::MaxLanes(kInts);
static_assert(kLanes >= 4 && kLanes <= kFaceSide);

HWY_INLINE Ints ints(int64_t value) { return hn::Set(kInts, static_cast<int32_t>(value)); }
HWY_INLINE Floats floats(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints as_ints(Floats values) { return hn::BitCast(kInts, values); }
HWY_INLINE Floats as_floats(Ints bits) { return hn::BitCast(kFloats, bits); }

HWY_INLINE Ints load(const uint32_t* aligned) { return hn::BitCast(kInts, hn::Load(kUnsigned, aligned)); }
HWY_INLINE void store(Ints bits, uint32_t* aligned) { hn::Store(hn::BitCast(kUnsigned, bits), kUnsigned, aligned); }

// In a long unrolled loop GCC reorders steps, loads a value again for each use and copies sums between registers. On
// x86, these hold it to what is written.

/// Has a value worked out by this point, and into a register.
template <class Vector>
HWY_INLINE void pin([[maybe_unused]] Vector& value) {
#if HWY_TARGET <= HWY_AVX2
    asm volatile("" : "+v"(value.raw));
#endif
}

/// A load for a value with several uses.
HWY_INLINE Ints load_once(const uint32_t* aligned) {
    Ints bits = load(aligned);
    pin(bits);
    return bits;
}

/// total += left * right.
HWY_INLINE void multiply_into(Floats& total, Floats left, Floats right) {
#if HWY_TARGET <= HWY_AVX2 && HWY_COMPILER_GCC_ACTUAL
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(total.raw) : "v"(left.raw), "vm"(right.raw));
#else
    total = hn::MulAdd(left, right, total);
#endif
}

/// A pointer or a count of which the compiler knows nothing, so that it neither unrolls by it nor keeps what it loaded.
template <class Scalar>
HWY_INLINE Scalar opaque(Scalar value) {
    asm volatile("" : "+r"(value));
    return value;
}

/// Floats below 2^31 as integers, rounded towards zero. On AVX2, Highway's conversion spends three steps on the others.
HWY_INLINE Ints truncate_in_range(Floats values) {
#if HWY_TARGET == HWY_AVX2
    return Ints{_mm256_cvttps_epi32(values.raw)};
#else
    return hn::ConvertTo(kInts, values);
#endif
}

HWY_INLINE IntMask is_zero(Ints values) { return values == hn::Zero(kInts); }
HWY_INLINE Ints sign_of(Ints bits) { return bits & ints(kSignBit); }
HWY_INLINE Ints magnitude_of(Ints bits) { return bits & ints(kMagnitudeMask); }
HWY_INLINE Ints exponent_field(Ints bits) { return bits & ints(kExponentMask); }
HWY_INLINE Ints exponents_of(Ints bits) { return hn::ShiftRight<kMantissaBits>(exponent_field(bits)); }
HWY_INLINE IntMask is_nan(Ints bits) { return magnitude_of(bits) > ints(kInfinity); }

/// A biased exponent, or a difference of exponents, at its place in a float.
constexpr int64_t in_exponent_field(int exponent) { return int64_t{exponent} * kHiddenBit; }

HWY_INLINE Ints flush_to_positive_zero(Ints bits) { return hn::IfThenZeroElse(is_zero(exponent_field(bits)), bits); }

HWY_INLINE Ints flush_keeping_sign(Ints bits) {
    return hn::IfThenElse(is_zero(exponent_field(bits)), sign_of(bits), bits);
}

/// Hosts differ in the NaN that their arithmetic gives.
HWY_INLINE Ints with_canonical_nan(Floats values) {
    return as_ints(hn::IfThenElse(hn::IsNaN(values), as_floats(ints(kQuietNan)), values));
}

/// Rounds a float to `mantissa_bits`, ties away from zero.
HWY_INLINE Ints round_float_away(Ints bits, int mantissa_bits) {
    return (bits + ints(1 << (kMantissaBits - mantissa_bits - 1))) & ints(leading_mask(mantissa_bits));
}

/// Rounds a float that is not NaN to bf16, ties to even.
HWY_INLINE Ints round_to_even_bf16(Ints bits) {
    const Ints is_odd = hn::ShiftRight<kBf16Shift>(bits) & ints(1);
    return (bits + is_odd + ints((1 << (kBf16Shift - 1)) - 1)) & ints(leading_mask(kBf16MantissaBits));
}

/// Turns sign and magnitude into a number that sorts as the floats do, -0 below +0; and back.
HWY_INLINE Ints toggle_sort_order(Ints bits) { return bits ^ magnitude_of(hn::BroadcastSignBit(bits)); }

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
