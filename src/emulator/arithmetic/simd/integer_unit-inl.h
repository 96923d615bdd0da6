// The matrix unit in integer lanes: right for every input, and what the faster float paths fall back on.
#if defined(TILEFUSE_SIMD_INTEGER_UNIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_INTEGER_UNIT_INL_H
#undef TILEFUSE_SIMD_INTEGER_UNIT_INL_H
#else
#define TILEFUSE_SIMD_INTEGER_UNIT_INL_H
#endif

#include <span>

#include "emulator/arithmetic/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// The numbers `values` x 2^(exponents - kExponentBias - kProductFractionBits).
struct Terms {
    Ints exponents;
    Ints values;
};

HWY_INLINE Terms no_terms() { return {hn::Zero(kInts), hn::Zero(kInts)}; }

/// doubled / 2^(shifts + 1) to the nearest integer, ties towards plus infinity.
HWY_INLINE Ints round_doubled(Ints doubled, Ints shifts) {
    return hn::ShiftRight<1>((doubled >> hn::Min(shifts, ints(31))) + ints(1));
}

/// Negates the values whose `signs` are negative.
HWY_INLINE Ints with_signs(Ints values, Ints signs) {
    const Ints all_ones_if_negative = hn::BroadcastSignBit(signs);
    return (values ^ all_ones_if_negative) - all_ones_if_negative;
}

/// The significand with `fraction_bits` after the point. A zero exponent reads as zero.
HWY_INLINE Ints significands(Ints bits, int fraction_bits) {
    const Ints whole = (bits & ints(kMantissaMask)) | ints(kHiddenBit);
    return hn::IfThenZeroElse(is_zero(exponent_field(bits)), hn::ShiftRightSame(whole, kMantissaBits - fraction_bits));
}

/// The signed significand of a float, rounded (ties away from zero) to `fraction_bits` at a higher exponent.
HWY_INLINE Ints aligned_significands(Ints bits, Ints exponents, int fraction_bits) {
    const Ints magnitudes = significands(bits, fraction_bits);
    return with_signs(round_doubled(magnitudes + magnitudes, exponents - exponents_of(bits)), bits);
}

/// A sum whose exponent underflows is zero.
HWY_INLINE Terms unless_underflowed(Ints exponents, Ints values) {
    return {hn::Max(exponents, hn::Zero(kInts)), hn::IfThenElseZero(exponents > hn::Zero(kInts), values)};
}

/// The float nearest to totals x 2^(exponents - kExponentBias - fraction bits of DEST), ties away from zero.
template <DestWidth Width>
HWY_INLINE Ints encode(Ints totals, Ints exponents) {
    Ints magnitudes = hn::Abs(totals);
    Ints rounded;
    if constexpr (Width == DestWidth::k32Bit) {
        // Where the conversion has to round, a further low bit breaks its ties.
        magnitudes = magnitudes + magnitudes - hn::VecFromMask(kInts, magnitudes > ints(2 * kHiddenBit));
        rounded = as_ints(hn::ConvertTo(kFloats, magnitudes));
        exponents -= ints(kExponentBias + kMantissaBits + 1);
    } else {
        rounded = round_float_away(as_ints(hn::ConvertTo(kFloats, magnitudes)), kBf16MantissaBits);
        exponents -= ints(kExponentBias + kProductFractionBits);
    }
    const Ints result_exponents = hn::ShiftRight<kMantissaBits>(rounded) + exponents;
    const Ints bits = hn::IfThenElse(result_exponents < ints(kMaxExponent),
                                     rounded + hn::ShiftLeft<kMantissaBits>(exponents), ints(kInfinity));
    return hn::IfThenElseZero(hn::Min(result_exponents, magnitudes) > hn::Zero(kInts), sign_of(totals) | bits);
}

/// The last stage of every instruction: DEST plus two group sums.
template <DestWidth Width>
HWY_INLINE Ints accumulate(Ints dest, Terms first, Terms second) {
    constexpr int kFractionBits = Width == DestWidth::k32Bit ? kMantissaBits : kProductFractionBits;
    constexpr int kDoubling = kFractionBits - kProductFractionBits + 1;
    const Ints exponents = hn::Max(hn::Max(first.exponents, second.exponents), exponents_of(dest));
    const Ints totals = round_doubled(hn::ShiftLeft<kDoubling>(first.values), exponents - first.exponents) +
                        round_doubled(hn::ShiftLeft<kDoubling>(second.values), exponents - second.exponents) +
                        aligned_significands(dest, exponents, kFractionBits);
    return encode<Width>(totals, exponents);
}

inline Ints accumulate(Ints dest, const Terms& first, const Terms& second, DestWidth width) {
    return width == DestWidth::k32Bit ? accumulate<DestWidth::k32Bit>(dest, first, second)
                                      : accumulate<DestWidth::k16Bit>(dest, first, second);
}

/// The first `width` bits of a significand, or the next `width`.
HWY_INLINE Ints slices(Ints bits, int width, bool low) {
    const Ints whole = (bits & ints(kMantissaMask & precision_mask(Precision::Tf32))) | ints(kHiddenBit);
    return hn::ShiftRightSame(whole, kMantissaBits + 1 - (low ? 2 * width : width)) & ints((1 << width) - 1);
}

using PhaseSums = std::array<Terms, kMaxPhases>;

/// For each phase, the sum of `src_a_at(index)` times `src_b_at(index)` over `kCount` indices.
template <size_t kCount, class SrcAAt, class SrcBAt>
HWY_INLINE PhaseSums sum_products(const SrcAAt& src_a_at, const SrcBAt& src_b_at, uint32_t phases) {
    std::array<Ints, kCount> exponents;
    Ints largest = hn::Zero(kInts);
    for (size_t index = 0; index < kCount; ++index) {
        const Ints exponents_a = exponents_of(src_a_at(index));
        const Ints exponents_b = exponents_of(src_b_at(index));
        // A zero takes its product's exponent so low that it underflows or is shifted out.
        exponents[index] = hn::IfThenZeroElse(is_zero(hn::Min(exponents_a, exponents_b)), exponents_a + exponents_b);
        largest = hn::Max(largest, exponents[index]);
    }
    PhaseSums sums;
    HWY_UNROLL(4)
    for (Terms& sum : sums) {
        sum = no_terms();
    }
    for (size_t index = 0; index < kCount; ++index) {
        const Ints bits_a = src_a_at(index);
        const Ints bits_b = src_b_at(index);
        HWY_UNROLL(4)
        for (uint32_t phase = 0; phase < kMaxPhases; ++phase) {
            if (phase < phases) {
                const Ints products = slices(bits_a, kSrcASliceBits, takes_low_src_a(phase)) *
                                      slices(bits_b, kSrcBSliceBits, takes_low_src_b(phase));
                const Ints rounded = round_doubled(products + products, largest - exponents[index]);
                sums[phase].values += with_signs(rounded, bits_a ^ bits_b);
            }
        }
    }
    HWY_UNROLL(4)
    for (uint32_t phase = 0; phase < kMaxPhases; ++phase) {
        sums[phase] = unless_underflowed(largest - ints(kExponentBias + phase_shift(phase)), sums[phase].values);
    }
    return sums;
}

/// One group of a sum of products: columns of SrcA, one a lane, with one row of SrcB.
inline HWY_NOINLINE PhaseSums sum_group(const uint32_t* src_a, const uint32_t* src_b_row, uint32_t phases) {
    return sum_products<kGroupSize>([=](size_t index) HWY_ATTR { return load(src_a + index * kTileSide); },
                                    [=](size_t index) HWY_ATTR { return ints(src_b_row[index]); }, phases);
}

/// A vector of DEST, and all the group sums that a tile product adds to it.
struct PendingVector {
    uint32_t* dest;
    std::array<PhaseSums, kGroups> sums;
};

template <DestWidth kWidth>
void run_instructions(std::span<const PendingVector> vectors, uint32_t phases) {
    // An instruction is a long chain of dependent steps, so the vectors take turns.
    for (uint32_t phase = 0; phase < phases; ++phase) {
        for (size_t group = 0; group < kGroups; group += 2) {
            for (const auto& [dest, sums] : vectors) {
                store(accumulate<kWidth>(load(dest), sums[group][phase], sums[group + 1][phase]), dest);
            }
        }
    }
}

/// The instructions of a tile product, in the order of `matmul_tiles`.
inline void run_instructions(std::span<const PendingVector> vectors, MatrixOptions options) {
    if (options.dest == DestWidth::k32Bit) {
        run_instructions<DestWidth::k32Bit>(vectors, phase_count(options.fidelity));
    } else {
        run_instructions<DestWidth::k16Bit>(vectors, phase_count(options.fidelity));
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
