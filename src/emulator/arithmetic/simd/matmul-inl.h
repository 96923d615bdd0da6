// Tile products. The group sums come from floats; integer lanes take over wherever floats cannot be proved right.
#if defined(TILEFUSE_SIMD_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_INL_H
#undef TILEFUSE_SIMD_MATMUL_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_INL_H
#endif

#include <algorithm>
#include <bit>

#include "emulator/arithmetic/simd/matmul_plain_sum-inl.h"
#include "emulator/arithmetic/simd/matmul_queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// Computes the blocks of dest + left @ right in which `rows` has a bit set. Each vector of DEST takes the first of
/// three ways that can be proved right for it.
template <DestWidth kWidth, uint32_t kPhases>
void multiply_rows(const MatmulOperand& left, const MatmulOperand& right, uint32_t rows, Tile& dest) {
    // A bias, for one, comes as a product with a tile of ones.
    const bool all_rows_alike = left.prepared[kRepeatedRows] == ~1U;
    BlockSums<kPhases> sums;
    alignas(Tile) std::array<uint32_t, kBlockRows * kTileSide> saved;
    FloatQueue<kWidth, kPhases> in_floats;
    IntegerQueue<kWidth, kPhases> in_integers;
    for (size_t row = 0; row < kTileSide; row += kBlockRows) {
        if ((rows >> row & ((1U << kBlockRows) - 1)) == 0) {
            continue;
        }
        if (row == 0 || !all_rows_alike) {
            sum_block(left, right, row, sums);
        }
        uint32_t* block = &dest.at(row, 0);
        const uint32_t* before = block;
        VectorSet vectors = kAllVectors;
        if constexpr (kWidth == DestWidth::k32Bit && kPhases <= 2) {
            vectors = add_plain_sums(sums, block, saved.data());
            before = saved.data();
        }
        for (; vectors != 0; vectors &= vectors - 1) {
            const size_t vector = std::countr_zero(vectors);
            const size_t offset = vector * kLanes;
            const Ints held = load(before + offset);
            if (HWY_UNLIKELY(!in_floats.try_add(sums.vectors[vector], held, block + offset))) {
                store(held, block + offset);
                in_integers.add(sums.vectors[vector], &right.values.bits[offset % kTileSide],
                                &left.values.bits[(row + offset / kTileSide) * kTileSide], block + offset);
            }
        }
    }
    in_floats.flush();
    in_integers.flush();
}

template <DestWidth kWidth>
void multiply_rows(const MatmulOperand& left, const MatmulOperand& right, MathFidelity fidelity, uint32_t rows,
                   Tile& dest) {
    constexpr std::array kByPhases = {multiply_rows<kWidth, 1>, multiply_rows<kWidth, 2>, multiply_rows<kWidth, 3>,
                                      multiply_rows<kWidth, 4>};
    kByPhases[phase_count(fidelity) - 1](left, right, rows, dest);
}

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
    if (options.dest == DestWidth::k32Bit) {
        multiply_rows<DestWidth::k32Bit>(left, right, options.fidelity, ~copies, dest);
    } else {
        multiply_rows<DestWidth::k16Bit>(left, right, options.fidelity, ~copies, dest);
    }
    for (; copies != 0; copies &= copies - 1) {
        const int row = std::countr_zero(copies);
        std::copy_n(&dest.at(row - 1, 0), kTileSide, &dest.at(row, 0));
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
