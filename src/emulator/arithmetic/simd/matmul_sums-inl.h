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

/// For each row of a block, its first word in one part of a prepared left operand.
using LeftRows = std::array<const uint32_t*, kBlockRows>;

HWY_INLINE LeftRows left_rows(const uint32_t* part, const BlockRows& rows) {
    LeftRows starts;
    HWY_UNROLL(4)
    for (size_t row = 0; row < kBlockRows; ++row) {
        starts[row] = part + size_t{rows[row]} * kTileSide;
    }
    return starts;
}

HWY_INLINE void find_rounders(const LeftRows& left, const uint32_t* right, BlockSums& sums) {
    constexpr size_t kRowPairs = kRowVectors / 2;
    for (size_t group = 0; group < kGroups; ++group) {
        std::array<Codes, kBlockVectors / 2> largest;
        HWY_UNROLL(4)
        for (Codes& rounder : largest) {
            rounder = codes(kZeroCode / 2);  // As a float -2: a group of zeros must not start from a denormal.
        }
        HWY_UNROLL(8)
        for (size_t step = 0; step < kGroupSize; ++step) {
            const size_t inner = group * kGroupSize + step;
            HWY_UNROLL(4)
            for (size_t pair = 0; pair < largest.size(); ++pair) {
                const Codes from_left = as_codes(ints(left[pair / kRowPairs][inner]));
                const Codes from_right = as_codes(load_once(right + inner * kTileSide / 2 + pair % kRowPairs * kLanes));
                largest[pair] = hn::Max(largest[pair], hn::SaturatedAdd(from_left, from_right));
            }
        }
        HWY_UNROLL(4)
        for (size_t pair = 0; pair < largest.size(); ++pair) {
            sums.rounders[pair][group] = largest[pair];
        }
    }
}

HWY_INLINE void sum_phase(const LeftRows& left, const uint32_t* right, uint32_t phase, BlockSums& sums) {
    for (size_t group = 0; group < kGroups; ++group) {
        std::array<Floats, kBlockVectors> totals;
        HWY_UNROLL(8)
        for (size_t vector = 0; vector < kBlockVectors; ++vector) {
            totals[vector] = sums.rounder(vector, group);
        }
        HWY_UNROLL(8)
        for (size_t step = 0; step < kGroupSize; ++step) {
            const size_t inner = group * kGroupSize + step;
            HWY_UNROLL(8)
            for (size_t column = 0; column < kRowVectors; ++column) {
                const Floats from_right = as_floats(load_once(right + inner * kTileSide + column * kLanes));
                HWY_UNROLL(4)
                for (size_t row = 0; row < kBlockRows; ++row) {
                    Floats& total = totals[row * kRowVectors + column];
                    total = hn::MulAdd(as_floats(ints(left[row][inner])), from_right, total);
                }
            }
        }
        HWY_UNROLL(8)
        for (size_t vector = 0; vector < kBlockVectors; ++vector) {
            sums.totals[vector][phase][group] = totals[vector];
        }
    }
}

inline HWY_NOINLINE void sum_block(const MatmulOperand& left, const MatmulOperand& right, const BlockRows& rows,
                                   uint32_t phases, BlockSums& sums) {
    find_rounders(left_rows(&left.prepared[kCodes], rows), &right.prepared[kCodes], sums);
    for (uint32_t phase = 0; phase < phases; ++phase) {
        sum_phase(left_rows(&left.prepared[takes_low_src_b(phase) ? kLowSlices : kHighSlices], rows),
                  &right.prepared[takes_low_src_a(phase) ? kLowSlices : kHighSlices], phase, sums);
    }
}

/// The smallest and the largest rounder of each element's four groups. The smallest leaves out groups of zeros, and is
/// at most that of kHighestPower.
struct RounderRange {
    Codes lowest;
    Codes highest;
};

HWY_INLINE RounderRange range_of(const std::array<Codes, kGroups>& rounders) {
    constexpr hn::RebindToUnsigned<decltype(kCodeLanes)> kWords;
    auto lowest = hn::BitCast(kWords, codes(rounder_code(kHighestPower)));
    HWY_UNROLL(4)
    for (const Codes& rounder : rounders) {
        lowest = hn::Min(lowest, hn::BitCast(kWords, rounder));
    }
    return {hn::BitCast(kCodeLanes, lowest),
            hn::Max(hn::Max(rounders[0], rounders[1]), hn::Max(rounders[2], rounders[3]))};
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
