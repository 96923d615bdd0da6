// A tile product whose columns are all alike after the first: a row sum, or a tile that is padding but for one column.
// Only two columns need computing, with the rows in the lanes.
#if defined(TILEFUSE_SIMD_MATMUL_NARROW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_NARROW_INL_H
#undef TILEFUSE_SIMD_MATMUL_NARROW_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_NARROW_INL_H
#endif

#include "emulator/arithmetic/simd/integer_unit-inl.h"
#include "emulator/arithmetic/simd/unpacker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// Whether, in every row, the elements from `first_column` on are equal.
inline bool columns_are_alike(const Tile& tile, size_t first_column) {
    const IntMask ignored = hn::FirstN(kInts, first_column);
    for (size_t row = 0; row < kTileSide; ++row) {
        const uint32_t* words = &tile.bits[row * kTileSide];
        const Ints last = ints(words[kTileSide - 1]);
        Ints differences = hn::IfThenZeroElse(ignored, load(words) ^ last);
        HWY_UNROLL(8)
        for (size_t column = kLanes; column < kTileSide; column += kLanes) {
            differences |= load(words + column) ^ last;
        }
        if (!hn::AllTrue(kInts, is_zero(differences))) {
            return false;
        }
    }
    return true;
}

struct alignas(Tile) TileColumn {
    std::array<uint32_t, kTileSide> bits;
};

/// One column of held + left @ right. `turned` is the left operand transposed.
inline TileColumn product_column(const Tile& turned, const Tile& right, size_t column, MatrixOptions options,
                                 const Tile& held) {
    const uint32_t phases = phase_count(options.fidelity);
    TileColumn result;
    for (size_t row = 0; row < kTileSide; ++row) {
        result.bits[row] = held.at(row, column);
    }
    std::array<PendingVector, kTileSide / kLanes> vectors;
    for (size_t row = 0; row < kTileSide; row += kLanes) {
        auto& [target, sums] = vectors[row / kLanes];
        target = &result.bits[row];
        for (size_t group = 0; group < kGroups; ++group) {
            const size_t first = group * kGroupSize;
            sums[group] = sum_products<kGroupSize>(
                [&](size_t index) HWY_ATTR { return ints(right.at(first + index, column)); },
                [&](size_t index) HWY_ATTR { return load(&turned.bits[(first + index) * kTileSide + row]); }, phases);
        }
    }
    run_instructions(vectors, options);
    return result;
}

/// The columns of `right`, and those of `held`, must be alike after the first.
inline void multiply_narrow(const Tile& left, const Tile& right, MatrixOptions options, const Tile& held, Tile& dest) {
    Tile turned;
    transpose(left, Transpose::Whole, turned);
    const TileColumn first = product_column(turned, right, 0, options, held);
    const bool all_alike = columns_are_alike(right, 0) && columns_are_alike(held, 0);
    const TileColumn rest = all_alike ? first : product_column(turned, right, 1, options, held);
    for (size_t row = 0; row < kTileSide; ++row) {
        HWY_UNROLL(8)
        for (size_t column = 0; column < kTileSide; column += kLanes) {
            store(ints(rest.bits[row]), &dest.at(row, column));
        }
        dest.at(row, 0) = first.bits[row];
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
