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

#include <bit>

#include "emulator/arithmetic/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// A factor that moves a value of up to 12 bits off any tie, away from zero, and no further.
inline constexpr float kNudgeAway = 1.0F + 0x1p-15F;

/// How far a product's rounder lies above the product's exponent.
inline constexpr int kRounderPlaces = kMantissaBits - kProductFractionBits;

/// The float paths take a DEST value that is zero or within 2^100 of 1, either way.
inline constexpr int kDestPowers = 100;

constexpr float power_of_two(int power) {
    return std::bit_cast<float>(static_cast<uint32_t>(in_exponent_field(kExponentBias + power)));
}

/// Negative in the lanes that are neither zero nor between 2^lowest_power and 2^highest_power in size.
HWY_INLINE Ints range_margins(Ints bits, int lowest_power, int highest_power) {
    const Ints magnitudes = magnitude_of(bits);
    // Less one, a zero is the largest magnitude of all.
    return (magnitude_of(magnitudes - ints(1)) - as_ints(floats(power_of_two(lowest_power)))) |
           (as_ints(floats(power_of_two(highest_power))) - magnitudes);
}

HWY_INLINE bool none_negative(Ints values) { return hn::AllFalse(kInts, values < hn::Zero(kInts)); }

/// The rounder that keeps kProductFractionBits below the exponent of `exponent_fields`.
HWY_INLINE Ints product_rounder(Ints exponent_fields) {
    return exponent_fields + ints(in_exponent_field(kRounderPlaces) + kHiddenBit / 2);
}

HWY_INLINE Floats add_away(Floats values, Floats rounded_sums) {
    return hn::MulAdd(values, floats(kNudgeAway), rounded_sums);
}

/// Adds a quarter of the unit of `rounder * scale` to multiples of that unit, which sends their later ties up.
HWY_INLINE Floats nudge_up(Floats values, Ints rounder, float scale = 1.0F) {
    return hn::MulAdd(as_floats(rounder), floats(scale * power_of_two(-kMantissaBits - 2) / 1.5F), values);
}

/// The float nearest to `nearest + error` with ties away from zero, given the one with ties to even.
HWY_INLINE Floats away_at_tie(Floats nearest, Floats error) {
    // This is the other neighbour at a tie, and else the same.
    const Floats other = add_away(error, nearest);
    return hn::BitCast(kFloats, hn::Max(hn::BitCast(kUnsigned, nearest), hn::BitCast(kUnsigned, other)));
}

/// left + right with ties away from zero, for values that are both multiples of the last bit that DEST keeps.
HWY_INLINE Floats sum_with_ties_away(Floats left, Floats right) {
    const Floats sum = left + right;
    return away_at_tie(sum, left - (sum - right));
}

HWY_INLINE Floats reciprocal_of_power(Ints power) {
    return as_floats(ints(in_exponent_field(2 * kExponentBias)) - power);
}

/// Truncated, this is the nearest count of a power of two, ties away from zero.
HWY_INLINE Floats units_before_truncation(Floats values, Ints unit) {
    constexpr float kJustBelowHalf = 0x1.FFFFFEp-2F;
    return hn::MulAdd(values, reciprocal_of_power(unit), hn::CopySignToAbs(floats(kJustBelowHalf), values));
}

/// Rounds to kMantissaBits below the exponent of `exponent_fields`, ties away from zero.
HWY_INLINE Floats align_away(Floats values, Ints exponent_fields) {
    const Ints unit = exponent_fields - ints(in_exponent_field(kMantissaBits));
    return hn::Trunc(units_before_truncation(values, unit)) * as_floats(unit);
}

/// The last stage of an instruction. `add_terms(total)` adds its terms, nudged up, to a total one at a time. `coarsest`
/// is the rounder of the largest term, and `finest` one that has room for all terms and keeps all their bits. Only in
/// the first phase can a 32-bit DEST have bits below what the instruction keeps.
template <DestWidth kWidth, bool kIsFirstPhase, class AddTerms>
HWY_INLINE Floats accumulate_in_floats(Floats dest, Ints coarsest, Ints finest, const AddTerms& add_terms) {
    const Ints dest_exponent = exponent_field(as_ints(dest));
    if constexpr (kWidth == DestWidth::k16Bit) {
        const Floats rounder = as_floats(hn::Max(product_rounder(dest_exponent), coarsest));
        return as_floats(round_float_away(as_ints(add_terms(add_away(dest, rounder)) - rounder), kBf16MantissaBits));
    } else {
        // The terms round at DEST's last bit, unless their own are coarser.
        const Floats rounder = as_floats(hn::Max(dest_exponent | ints(kHiddenBit / 2), finest));
        const Floats terms = add_terms(rounder) - rounder;
        if constexpr (kIsFirstPhase) {
            const Ints terms_exponent = exponent_field(coarsest) - ints(in_exponent_field(kRounderPlaces));
            dest = align_away(dest, hn::Max(dest_exponent, terms_exponent));
        }
        return sum_with_ties_away(dest, terms);
    }
}

/// The float nearest to an integer below 2^30, ties away from zero.
HWY_INLINE Floats nearest_float_away(Ints values) {
    const Floats nearest = hn::ConvertTo(kFloats, values);
    return away_at_tie(nearest, hn::ConvertTo(kFloats, values - truncate_in_range(nearest)));
}

/// The same stage for two terms of up to 16 bits, however far apart: everything is counted in units of the last bit
/// that the instruction keeps. `exponent` is the larger term's, in a float's field, and no less than -kDestPowers.
template <DestWidth kWidth>
HWY_INLINE Floats accumulate_in_units(Floats dest, Ints exponent, Floats first, Floats second) {
    constexpr int kFractionBits = kWidth == DestWidth::k32Bit ? kMantissaBits : kProductFractionBits;
    const Ints unit = hn::Max(exponent_field(as_ints(dest)), exponent) - ints(in_exponent_field(kFractionBits));
    const auto units_up = [unit](Floats term)
                              HWY_ATTR { return hn::Floor(hn::MulAdd(term, reciprocal_of_power(unit), floats(0.5F))); };
    const Floats held = units_before_truncation(dest, unit);
    if constexpr (kWidth == DestWidth::k16Bit) {
        const Floats total = units_up(first) + units_up(second) + hn::Trunc(held);
        return as_floats(round_float_away(as_ints(total * as_floats(unit)), kBf16MantissaBits));
    } else {
        const Ints terms = truncate_in_range(units_up(first)) + truncate_in_range(units_up(second));
        return nearest_float_away(terms + truncate_in_range(held)) * as_floats(unit);
    }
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
