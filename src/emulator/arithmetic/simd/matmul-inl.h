// Tile products. The group sums come from floats; integer lanes take over wherever floats cannot be proved right.
#if defined(TILEFUSE_SIMD_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_INL_H
#undef TILEFUSE_SIMD_MATMUL_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "emulator/arithmetic/simd/integer_unit-inl.h"
#include "emulator/arithmetic/simd/matmul_plain_sum-inl.h"
#include "emulator/arithmetic/simd/matmul_rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// Products in integer lanes, which are right for all values, a vector at a time.
class IntegerProduct {
public:
    IntegerProduct(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options)
        : left_(left), right_(right), options_(options) {}

    /// The vector of held + left @ right that starts at element `index`.
    HWY_NOINLINE void compute(size_t index, Ints held, Tile& dest) {
        if (!std::exchange(is_unpacked_, true)) {
            src_a_ = unpacked(right_.source);
            src_b_ = unpacked(left_.source);
        }
        PendingVector vector;
        vector.dest = &dest.bits[index];
        store(held, vector.dest);
        for (size_t group = 0; group < kGroups; ++group) {
            const size_t inner = group * kGroupSize;
            vector.sums[group] = sum_group(&src_a_.at(inner, index % kTileSide), &src_b_.at(index / kTileSide, inner),
                                           phase_count(options_.fidelity));
        }
        run_instructions({&vector, 1}, options_);
    }

private:
    Tile src_a_;
    Tile src_b_;
    const MatmulOperand& left_;
    const MatmulOperand& right_;
    MatrixOptions options_;
    bool is_unpacked_ = false;
};

/// Asks for a block's share of the tile that comes after an operand. All at once, the requests would stall the host.
HWY_INLINE void fetch_next(const MatmulOperand& operand, size_t row) {
    constexpr size_t kLineBytes = 64;
    const size_t share = operand.next == 0 ? 0 : tile_bytes(operand.source.options.format) / (kTileSide / kBlockRows);
    for (size_t offset = 0; offset < share; offset += kLineBytes) {
        __builtin_prefetch(std::bit_cast<const void*>(operand.next + row / kBlockRows * share + offset));
    }
}

/// Computes the blocks of held + left @ right in which `rows` has a bit set. Each vector of DEST takes the quickest way
/// that can be proved right for it.
template <DestWidth kWidth, MathFidelity kFidelity>
void multiply_rows(const MatmulOperand& left, const MatmulOperand& right, uint32_t rows, const Tile& held, Tile& dest) {
    constexpr uint32_t kPhases = phase_count(kFidelity);
    BlockSums<kPhases> sums;
    // A bias, for one, comes as a product with a tile of ones.
    if (left.prepared[kRepeatedRows] == ~1U && std::popcount(rows) > static_cast<int>(kBlockRows)) {
        sum_block(left, right, 0, sums);
        if (add_to_every_row<kWidth>(sums, held, dest)) {
            return;
        }
    }
    alignas(Tile) std::array<uint32_t, kBlockRows * kTileSide> saved;
    RoundingQueue<kWidth, kPhases, Spread::Near> near;
    RoundingQueue<kWidth, kPhases, Spread::Any> apart;
    IntegerProduct in_integers(left, right, {kFidelity, kWidth});
    for (size_t row = 0; row < kTileSide; row += kBlockRows) {
        fetch_next(left, row);
        fetch_next(right, row);
        if ((rows >> row & ((1U << kBlockRows) - 1)) == 0) {
            continue;
        }
        sum_block(left, right, row, sums);
        uint32_t* block = &dest.at(row, 0);
        const uint32_t* before = &held.bits[row * kTileSide];
        VectorSet vectors = kAllVectors;
        if constexpr (kWidth == DestWidth::k32Bit && kPhases <= 2) {
            vectors = add_plain_sums(sums, before, block, saved.data());
            before = saved.data();
        }
        for (; vectors != 0; vectors &= vectors - 1) {
            const size_t vector = std::countr_zero(vectors);
            const VectorSums<kPhases>& own = sums.vectors[vector];
            const size_t offset = vector * kLanes;
            const Ints value = load(before + offset);
            if (HWY_UNLIKELY(!none_negative(margins_of_groups(own) | margins_of_dest(value)))) {
                in_integers.compute(row * kTileSide + offset, value, dest);
            } else if (groups_are_near(own)) {
                near.add(own, value, block + offset);
            } else {
                apart.add(own, value, block + offset);
            }
        }
    }
    near.flush();
    apart.flush();
}

template <DestWidth kWidth>
inline constexpr std::array kRowMultipliers = {
    multiply_rows<kWidth, MathFidelity::LoFi>, multiply_rows<kWidth, MathFidelity::HiFi2>,
    multiply_rows<kWidth, MathFidelity::HiFi3>, multiply_rows<kWidth, MathFidelity::HiFi4>};

HWY_INLINE bool repeats_row_above(const Tile& tile, size_t row) {
    const uint32_t* words = &tile.bits[row * kTileSide];
    return std::memcmp(words, words - kTileSide, kTileSide * sizeof(*words)) == 0;
}

inline void matmul(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, const Tile& held,
                   Tile& dest) {
    const DefaultFloatEnvironment environment;
    if (right.prepared[kIsNarrow] != 0 && columns_are_alike(held, 1)) {
        return multiply_narrow(unpacked(left.source), unpacked(right.source), options, held, dest);
    }
    // Padding rows, be they zeros or poison, are all alike. A row that repeats the one above it, in the left operand
    // and in DEST, has the same result.
    uint32_t copies = left.prepared[kRepeatedRows];
    for (uint32_t rest = copies; rest != 0; rest &= rest - 1) {
        const int row = std::countr_zero(rest);
        copies &= repeats_row_above(held, row) ? ~0U : ~(1U << row);
    }
    const auto& by_phases =
        options.dest == DestWidth::k32Bit ? kRowMultipliers<DestWidth::k32Bit> : kRowMultipliers<DestWidth::k16Bit>;
    by_phases[phase_count(options.fidelity) - 1](left, right, ~copies, held, dest);
    for (; copies != 0; copies &= copies - 1) {
        const int row = std::countr_zero(copies);
        std::copy_n(&dest.at(row - 1, 0), kTileSide, &dest.at(row, 0));
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
