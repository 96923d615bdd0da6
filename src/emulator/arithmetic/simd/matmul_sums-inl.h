// The group sums of a tile product, a few rows at a time: one multiply-add rounds and sums a vector of products.
#if defined(TILEFUSE_SIMD_MATMUL_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#undef TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#endif

#include <algorithm>

#include "emulator/arithmetic/simd/matmul_operand-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline constexpr size_t kRowVectors = kTileSide / kLanes;
inline constexpr size_t kRowQuads = kRowVectors / kQuadSide;
/// Four rows by two vectors of sums keep the host's multipliers busy and still fit in sixteen registers with their
/// operands. Two by four would take as many loads, but wider ones.
inline constexpr size_t kBlockRows = 4;
inline constexpr size_t kStripVectors = 2;
/// A block's vectors and quads are numbered along its rows.
inline constexpr size_t kBlockVectors = kBlockRows * kRowVectors;
inline constexpr size_t kBlockQuads = kBlockVectors / kQuadVectors;

constexpr size_t vector_in_quad(size_t quad, size_t place) {
    return (quad / kRowQuads * kQuadSide + place / kQuadSide) * kRowVectors + quad % kRowQuads * kQuadSide +
           place % kQuadSide;
}

/// How much smaller a phase's products are than those of phase 0.
constexpr float phase_scale(uint32_t phase) { return power_of_two(-phase_shift(phase)); }

/// Times a power of two, this is the rounder for products of that size.
inline constexpr float kRounderFactor = 1.5F * power_of_two(kRounderPlaces);
/// The rounder of the code 0 lies below this, and all others above.
inline constexpr float kAboveRounderOfZeros = power_of_two(kVanishingPower + kRounderPlaces + 1);

/// One vector's groups. A group that the floats cannot take has NaN for its totals.
template <uint32_t kPhases>
struct VectorSums {
    /// Those of phase 0. A group of zeros has that of kVanishingPower.
    std::array<Floats, kGroups> rounders;
    /// An even phase's sum plus the next phase's rounder, if there is one; an odd phase's sum plus the one before.
    std::array<std::array<Floats, kGroups>, kPhases> totals;

    HWY_INLINE Ints coarser_rounder(size_t pair) const {
        return hn::Max(as_ints(rounders[2 * pair]), as_ints(rounders[2 * pair + 1]));
    }

    HWY_INLINE Floats sum(uint32_t phase, size_t group) const {
        const uint32_t even = phase & ~1U;
        if (even + 1 == kPhases) {
            return totals[even][group];
        }
        const Floats first = hn::NegMulAdd(rounders[group], floats(phase_scale(even + 1)), totals[even][group]);
        return phase == even ? first : totals[phase][group] - first;
    }
};

template <uint32_t kPhases>
struct BlockSums {
    std::array<VectorSums<kPhases>, kBlockVectors> vectors;
    /// By quad and group, the code of the largest product.
    std::array<std::array<Codes, kGroups>, kBlockQuads> codes;
};

template <uint32_t kPhases>
HWY_INLINE void find_rounders(const uint32_t* left, const uint32_t* right, size_t group, BlockSums<kPhases>& sums) {
    std::array<Codes, kBlockQuads> largest;
    HWY_UNROLL(8)
    for (size_t step = 0; step < kGroupSize; ++step) {
        HWY_UNROLL(4)
        for (size_t column = 0; column < kRowQuads; ++column) {
            const Codes from_right = as_codes(load_once(right + step * kTileSide / kQuadSide + column * kLanes));
            HWY_UNROLL(2)
            for (size_t row = 0; row < kBlockRows / kQuadSide; ++row) {
                const size_t quad = row * kRowQuads + column;
                Codes code = hn::SaturatedSub(as_codes(ints(left[row * kTileSide + step])), from_right);
                code = step == 0 ? code : hn::Max(largest[quad], code);
                pin(code);
                largest[quad] = code;
            }
        }
    }
    HWY_UNROLL(8)
    for (size_t quad = 0; quad < kBlockQuads; ++quad) {
        sums.codes[quad][group] = largest[quad];
        const auto rounders = powers_of</*kExact=*/false>(largest[quad], kRounderFactor);
        HWY_UNROLL(4)
        for (size_t place = 0; place < kQuadVectors; ++place) {
            sums.vectors[vector_in_quad(quad, place)].rounders[group] = rounders[place];
        }
    }
}

template <uint32_t kPhases>
HWY_NOINLINE void mark_vanishing_groups(BlockSums<kPhases>& sums) {
    for (VectorSums<kPhases>& vector : sums.vectors) {
        HWY_UNROLL(4)
        for (Floats& rounder : vector.rounders) {
            rounder = hn::IfThenElse(rounder < floats(kAboveRounderOfZeros), as_floats(ints(kQuietNan)), rounder);
        }
    }
}

/// A *strip* is a block's rows by kStripVectors vectors.
inline constexpr size_t kStripTotals = kBlockRows * kStripVectors;
using StripTotals = std::array<Floats, kStripTotals>;

constexpr size_t vector_in_strip(size_t place) { return place / kStripVectors * kRowVectors + place % kStripVectors; }

HWY_INLINE void add_group_products(const uint32_t* left, const uint32_t* right, StripTotals& totals) {
    HWY_UNROLL(8)
    for (size_t step = 0; step < kGroupSize; ++step, right += kTileSide) {
        const std::array from_right = {as_floats(load_once(right)), as_floats(load_once(right + kLanes))};
        HWY_UNROLL(8)
        for (size_t place = 0; place < kStripTotals; ++place) {
            multiply_into(totals[place], as_floats(ints(left[place / kStripVectors * kTileSide + step])),
                          from_right[place % kStripVectors]);
        }
    }
}

/// One group of a strip, in an even phase and in the odd one after it, whose rounder has room for the sum of both.
template <uint32_t kEven, uint32_t kPhases>
HWY_INLINE void sum_group_of_strip(const uint32_t* left, const uint32_t* right, size_t group,
                                   VectorSums<kPhases>* strip) {
    constexpr size_t kCount = std::min(kPhases - kEven, 2U);
    // The rounders in a total before each phase and after the last, as multiples of that of phase 0.
    static constexpr std::array kScales = {phase_scale(kEven), kCount == 2 ? phase_scale(kEven + 1) : 0.0F, 0.0F};
    static constexpr std::array kChanges = {kScales[1] - kScales[0], kScales[2] - kScales[1]};
    StripTotals totals;
    HWY_UNROLL(8)
    for (size_t place = 0; place < kStripTotals; ++place) {
        const Floats rounder = strip[vector_in_strip(place)].rounders[group];
        totals[place] = kEven == 0 ? rounder : rounder * floats(kScales[0]);
    }
    right += kHighSlices;
    const size_t count = opaque(kCount);
    size_t odd = 0;
    do {
        left = opaque(left);
        add_group_products(left, right, totals);
        const Floats change = floats(kChanges[odd]);
        HWY_UNROLL(8)
        for (size_t place = 0; place < kStripTotals; ++place) {
            VectorSums<kPhases>& sums = strip[vector_in_strip(place)];
            if constexpr (HWY_NATIVE_FMA) {
                multiply_into(totals[place], change, sums.rounders[group]);
            } else {
                totals[place] -= sums.rounders[group] * floats(kScales[odd]);
                totals[place] += sums.rounders[group] * floats(kScales[odd + 1]);
            }
            sums.totals[kEven + odd][group] = totals[place];
        }
        right += kLowSlices - kHighSlices;
    } while (++odd < count);
}

template <uint32_t kEven, uint32_t kPhases>
HWY_INLINE void sum_phases(const uint32_t* left, const uint32_t* right, BlockSums<kPhases>& sums) {
    for (size_t vector = 0; vector < kRowVectors; vector += kStripVectors) {
        for (size_t group = 0; group < kGroups; ++group) {
            const size_t inner = group * kGroupSize;
            sum_group_of_strip<kEven>(left + inner, right + inner * kTileSide + vector * kLanes, group,
                                      &sums.vectors[vector]);
        }
    }
}

template <uint32_t kPhases>
HWY_NOINLINE void sum_block(const MatmulOperand& left, const MatmulOperand& right, size_t first_row,
                            BlockSums<kPhases>& sums) {
    const size_t first = first_row * kTileSide;
    for (size_t inner = 0; inner < kTileSide; inner += kGroupSize) {
        find_rounders(&left.prepared[kCodes + first / kQuadSide + inner],
                      &right.prepared[kCodes + inner * kTileSide / kQuadSide], inner / kGroupSize, sums);
    }
    if (HWY_UNLIKELY(products_may_vanish(left, right))) {
        mark_vanishing_groups(sums);
    }
    sum_phases<0>(&left.prepared[kHighSlices + first], right.prepared.data(), sums);
    if constexpr (kPhases > 2) {
        sum_phases<2>(&left.prepared[kLowSlices + first], right.prepared.data(), sums);
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
