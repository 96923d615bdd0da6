// The group sums of a tile product, a few rows at a time: one multiply-add rounds and sums a vector of products.
#if defined(TILEFUSE_SIMD_MATMUL_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#undef TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_SUMS_INL_H
#endif

#include "emulator/arithmetic/simd/matmul_operand-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline constexpr size_t kGroups = kTileSide / kGroupSize;
inline constexpr size_t kRowVectors = kTileSide / kLanes;
/// Eight sums at once keep the host's multipliers busy and still fit in sixteen registers with their operands.
inline constexpr size_t kBlockVectors = 8;
inline constexpr size_t kBlockRows = kBlockVectors / kRowVectors;

/// The rows of the tile that make up a block.
using BlockRows = std::array<uint32_t, kBlockRows>;

/// Vectors are numbered along the block's rows.
struct BlockSums {
    /// By pair of vectors and group.
    std::array<std::array<Codes, kGroups>, kBlockVectors / 2> rounders;
    /// By vector, phase and group: the rounder plus the products, all at the size of phase 0.
    std::array<std::array<std::array<Floats, kGroups>, kMaxPhases>, kBlockVectors> totals;

    HWY_INLINE Floats rounder(size_t vector, size_t group) const {
        return as_floats(widen(rounders[vector / 2][group], vector % 2));
    }
};

using BlockRounders = std::array<Codes, kBlockVectors / 2>;
/// For each row of a block, its prepared words from the start of a group on.
using LeftRows = std::array<const uint32_t*, kBlockRows>;

HWY_INLINE BlockRounders find_rounders(const LeftRows& left, const uint32_t* right_codes) {
    constexpr size_t kRowPairs = kRowVectors / 2;
    BlockRounders rounders;
    HWY_UNROLL(4)
    for (Codes& rounder : rounders) {
        rounder = codes(kZeroCode / 2);  // As a float -2: a group of zeros must not start from a denormal.
    }
    HWY_UNROLL(8)
    for (size_t inner = 0; inner < kGroupSize; ++inner) {
        HWY_UNROLL(4)
        for (size_t pair = 0; pair < rounders.size(); ++pair) {
            const Codes from_left = as_codes(ints(left[pair / kRowPairs][kCodes + inner]));
            const Codes from_right = as_codes(load(right_codes + inner * kTileSide / 2 + pair % kRowPairs * kLanes));
            rounders[pair] = hn::Max(rounders[pair], hn::SaturatedAdd(from_left, from_right));
        }
    }
    return rounders;
}

HWY_INLINE void sum_phase(const LeftRows& left, const uint32_t* right, const BlockRounders& rounders, uint32_t phase,
                          size_t group, BlockSums& sums) {
    const size_t left_slices = takes_low_src_b(phase) ? kLowSlices : kHighSlices;
    right += takes_low_src_a(phase) ? kLowSlices : kHighSlices;
    std::array<Floats, kBlockVectors> totals;
    HWY_UNROLL(8)
    for (size_t vector = 0; vector < kBlockVectors; ++vector) {
        totals[vector] = as_floats(widen(rounders[vector / 2], vector % 2));
    }
    HWY_UNROLL(8)
    for (size_t inner = 0; inner < kGroupSize; ++inner) {
        HWY_UNROLL(8)
        for (size_t column = 0; column < kRowVectors; ++column) {
            const Floats from_right = as_floats(load(right + inner * kTileSide + column * kLanes));
            HWY_UNROLL(4)
            for (size_t row = 0; row < kBlockRows; ++row) {
                Floats& total = totals[row * kRowVectors + column];
                total = hn::MulAdd(as_floats(ints(left[row][left_slices + inner])), from_right, total);
            }
        }
    }
    HWY_UNROLL(8)
    for (size_t vector = 0; vector < kBlockVectors; ++vector) {
        sums.totals[vector][phase][group] = totals[vector];
    }
}

HWY_NOINLINE void sum_block(const MatmulOperand& left, const MatmulOperand& right, const BlockRows& rows,
                            uint32_t phases, BlockSums& sums) {
    for (size_t group = 0; group < kGroups; ++group) {
        const size_t first_inner = group * kGroupSize;
        LeftRows left_rows;
        HWY_UNROLL(4)
        for (size_t row = 0; row < kBlockRows; ++row) {
            left_rows[row] = &left.prepared[size_t{rows[row]} * kTileSide + first_inner];
        }
        const BlockRounders rounders = find_rounders(left_rows, &right.prepared[kCodes + first_inner * kTileSide / 2]);
        HWY_UNROLL(4)
        for (size_t pair = 0; pair < rounders.size(); ++pair) {
            sums.rounders[pair][group] = rounders[pair];
        }
        for (uint32_t phase = 0; phase < phases; ++phase) {
            sum_phase(left_rows, &right.prepared[first_inner * kTileSide], rounders, phase, group, sums);
        }
    }
}

/// The smallest and the largest rounder of each element's four groups. The smallest leaves out groups of zeros, and so
/// is negative only if there are no others.
struct RounderRange {
    Codes lowest;
    Codes highest;
};

HWY_INLINE RounderRange range_of(const std::array<Codes, kGroups>& rounders) {
    constexpr hn::RebindToUnsigned<decltype(kCodeLanes)> kWords;
    const auto lowest = hn::Min(hn::Min(hn::BitCast(kWords, rounders[0]), hn::BitCast(kWords, rounders[1])),
                                hn::Min(hn::BitCast(kWords, rounders[2]), hn::BitCast(kWords, rounders[3])));
    return {hn::BitCast(kCodeLanes, lowest),
            hn::Max(hn::Max(rounders[0], rounders[1]), hn::Max(rounders[2], rounders[3]))};
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
