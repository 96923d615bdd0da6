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
#include "emulator/arithmetic/simd/matmul_plain_sum-inl.h"
#include "emulator/arithmetic/simd/matmul_rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// The vector of held + left @ right that starts at element `index`.
inline HWY_NOINLINE void multiply_in_integers(const Tile& left, const Tile& right, size_t index, Ints held,
                                              MatrixOptions options, Tile& dest) {
    PendingVector vector;
    vector.dest = &dest.bits[index];
    store(held, vector.dest);
    for (size_t group = 0; group < kGroups; ++group) {
        const size_t inner = group * kGroupSize;
        vector.sums[group] =
            sum_group(&right.bits[inner * kTileSide + index % kTileSide],
                      &left.bits[index / kTileSide * kTileSide + inner], phase_count(options.fidelity));
    }
    run_instructions({&vector, 1}, options);
}

/// Asks for a block's share of the bytes that come after an operand. All at once, they would stall the host.
HWY_INLINE void fetch_ahead(const MatmulOperand& operand, size_t row) {
    constexpr size_t kLineBytes = 64;
    const size_t share = operand.ahead_bytes / (kTileSide / kBlockRows);
    for (size_t offset = 0; offset < share; offset += kLineBytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(operand.ahead + row / kBlockRows * share + offset));
    }
}

/// Computes the blocks of dest + left @ right in which `rows` has a bit set. Each vector of DEST takes the quickest way
/// that can be proved right for it.
template <DestWidth kWidth, MathFidelity kFidelity>
void multiply_rows(const MatmulOperand& left, const MatmulOperand& right, uint32_t rows, Tile& dest) {
    constexpr uint32_t kPhases = phase_count(kFidelity);
    // A bias, for one, comes as a product with a tile of ones.
    const bool all_rows_alike = left.prepared[kRepeatedRows] == ~1U;
    BlockSums<kPhases> sums;
    alignas(Tile) std::array<uint32_t, kBlockRows * kTileSide> saved;
    RoundingQueue<kWidth, kPhases, Spread::Near> near;
    RoundingQueue<kWidth, kPhases, Spread::Any> apart;
    for (size_t row = 0; row < kTileSide; row += kBlockRows) {
        fetch_ahead(left, row);
        fetch_ahead(right, row);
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
            const VectorSums<kPhases>& own = sums.vectors[vector];
            const size_t offset = vector * kLanes;
            const Ints held = load(before + offset);
            if (HWY_UNLIKELY(!suits_floats(own, held))) {
                multiply_in_integers(left.values, right.values, row * kTileSide + offset, held, {kFidelity, kWidth},
                                     dest);
            } else if (groups_are_near(own)) {
                near.add(own, held, block + offset);
            } else {
                apart.add(own, held, block + offset);
            }
        }
    }
    near.flush();
    apart.flush();
}

template <DestWidth kWidth>
void multiply_rows(const MatmulOperand& left, const MatmulOperand& right, MathFidelity fidelity, uint32_t rows,
                   Tile& dest) {
    using enum MathFidelity;
    constexpr std::array kByPhases = {multiply_rows<kWidth, LoFi>, multiply_rows<kWidth, HiFi2>,
                                      multiply_rows<kWidth, HiFi3>, multiply_rows<kWidth, HiFi4>};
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
