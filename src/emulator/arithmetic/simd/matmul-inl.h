// Tile products. The group sums come from floats; integer lanes take over wherever floats cannot be proved right.
#if defined(TILEFUSE_SIMD_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_INL_H
#undef TILEFUSE_SIMD_MATMUL_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_INL_H
#endif

#include <algorithm>
#include <bit>

#include "emulator/arithmetic/simd/integer_unit-inl.h"
#include "emulator/arithmetic/simd/matmul_accumulate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// One product in progress, a block of rows at a time.
class TileProduct {
public:
    TileProduct(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, Tile& dest)
        : left_(left),
          right_(right),
          phases_(phase_count(options.fidelity)),
          options_(options),
          dest_(dest),
          misses_left_(options.dest == DestWidth::k32Bit && phases_ <= 2 ? kMissAllowance : 0) {}

    /// Computes the rows that have a bit set.
    void compute(uint32_t rows) {
        const bool all_rows_alike = left_.prepared[kRepeatedRows] == ~1U;
        bool has_sums = false;
        while (rows != 0) {
            BlockRows block;
            BlockDest dest;
            VectorSet unused = 0;
            HWY_UNROLL(4)
            for (size_t index = 0; index < kBlockRows; ++index) {
                // Places past the last row compute row 0 again, into a spare row.
                block[index] = std::countr_zero(rows) % kTileSide;
                dest.rows[index] = rows != 0 ? &dest_.at(block[index], 0) : spare_row_.data();
                unused |= rows != 0 ? 0 : ((1U << kRowVectors) - 1) << (index * kRowVectors);
                rows &= rows - 1;
            }
            // A bias, for one, comes as a product with a tile of ones.
            if (!has_sums || !all_rows_alike) {
                sum_block(left_, right_, block, phases_, sums_);
                has_sums = true;
            }
            if (const VectorSet vectors = add_in_floats(dest) & ~unused; HWY_UNLIKELY(vectors != 0)) {
                add_in_integers(block, vectors, dest);
            }
        }
    }

private:
    /// After a few blocks in which most vectors needed rounding, the rest of the tile does not try without.
    static constexpr int kMissAllowance = 2;

    VectorSet add_in_floats(const BlockDest& dest) {
        VectorSet vectors = (1U << kBlockVectors) - 1;
        if (misses_left_ > 0) {
            vectors = phases_ == 1 ? add_without_rounding<1>(sums_, dest) : add_without_rounding<2>(sums_, dest);
            if (HWY_LIKELY(vectors == 0)) {
                return vectors;
            }
            misses_left_ -= static_cast<size_t>(std::popcount(vectors)) > kBlockVectors * 3 / 4 ? 1 : 0;
        }
        return options_.dest == DestWidth::k32Bit ? add_with_rounding<DestWidth::k32Bit>(sums_, phases_, vectors, dest)
                                                  : add_with_rounding<DestWidth::k16Bit>(sums_, phases_, vectors, dest);
    }

    /// A group's sums, read off the floats if its products are in their range.
    HWY_INLINE void find_group_sums(size_t row, size_t vector, size_t group, PhaseSums& sums) const {
        const Ints rounder = as_ints(sums_.rounder(vector, group));
        const Ints code = hn::ShiftRight<kBf16Shift>(rounder);
        const Ints range = (code - ints(rounder_code(kLowestPower))) | (ints(rounder_code(kHighestPower)) - code);
        if (HWY_UNLIKELY(!none_negative(hn::AndNot(code, range)))) {
            const size_t inner = group * kGroupSize;
            sums = sum_group(&right_.values.bits[inner * kTileSide + vector % kRowVectors * kLanes],
                             &left_.values.bits[row * kTileSide + inner], phases_);
            return;
        }
        for (uint32_t phase = 0; phase < phases_; ++phase) {
            // A negative rounder is shifted out: its group is zeros, or underflows.
            sums[phase] = {hn::ShiftRight<kMantissaBits>(rounder) - ints(kRounderPlaces + phase_shift(phase)),
                           as_ints(sums_.totals[vector][phase][group]) - rounder};
        }
    }

    HWY_NOINLINE void add_in_integers(const BlockRows& block, VectorSet vectors, const BlockDest& dest) const {
        std::array<PendingVector, kBlockVectors> pending;
        size_t count = 0;
        for (; vectors != 0; vectors &= vectors - 1, ++count) {
            const size_t vector = std::countr_zero(vectors);
            pending[count].dest = dest.vector(vector);
            for (size_t group = 0; group < kGroups; ++group) {
                find_group_sums(block[vector / kRowVectors], vector, group, pending[count].sums[group]);
            }
        }
        run_instructions({pending.data(), count}, options_);
    }

    BlockSums sums_;
    alignas(Tile) std::array<uint32_t, kTileSide> spare_row_{};
    const MatmulOperand& left_;
    const MatmulOperand& right_;
    uint32_t phases_;
    MatrixOptions options_;
    Tile& dest_;
    int misses_left_;
};

inline void matmul(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, Tile& dest) {
    const DefaultFloatEnvironment environment;
    if (right.prepared[kIsNarrow] != 0 && columns_are_alike(dest, 1)) {
        return multiply_narrow(left.values, right.values, options, dest);
    }
    // Padding rows, be they zeros or poison, are all alike. A row that repeats the one above it, in the left operand
    // and in DEST, has the same result.
    uint32_t copies = left.prepared[kRepeatedRows];
    for (uint32_t rest = copies; rest != 0; rest &= rest - 1) {
        const int row = std::countr_zero(rest);
        copies &= repeats_row_above(dest, row) ? ~0U : ~(1U << row);
    }
    TileProduct(left, right, options, dest).compute(~copies);
    for (; copies != 0; copies &= copies - 1) {
        const int row = std::countr_zero(copies);
        std::copy_n(&dest.at(row - 1, 0), kTileSide, &dest.at(row, 0));
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
