// The steps of a LayerNorm in bf16 on the matrix unit, for any buffers. The matmul engine takes them too.
//
// Operands are cut to TF32 on their way in, and sums are kept in fp32. Statistics are in the first column.
#pragma once

#include <cstdint>

#include "ops/device/section.h"

namespace tilefuse::kernel::statistics {

/// The tiles of the factors.
constexpr uint32_t kOffsetTile = 0;
constexpr uint32_t kGainTile = 1;
constexpr uint32_t kFactorTiles = 2;

/// The elementwise sum of a buffer's tiles, two at a time.
[[gnu::always_inline]] inline void add_up(DestTile total, Tiles buffer, uint32_t tiles) {
    const uint32_t unpaired = tiles % 2;
    if (unpaired != 0) {
        total.load({buffer});
    }
    for (uint32_t tile = unpaired; tile < tiles; tile += 2) {
        total.add_sum({buffer, tile}, {buffer, tile + 1});
    }
}

/// The row sums into slot 0.
[[gnu::always_inline]] inline void sum(const Section& dest, Tiles row, uint32_t tiles) {
    add_up(dest[0], row, tiles);
    dest.reduce_rows<PoolType::SUM>({0, 1});
}

/// Some tiles of the row, less the shift, into the first slots.
[[gnu::always_inline]] inline void centre(const Section& dest, Tiles row, Span tiles, Tiles shift) {
    for (uint32_t slot = 0; slot < tiles.count; ++slot) {
        dest[slot].set_difference<BroadcastType::COL>({row, tiles.first + slot}, {shift});
    }
}

/// The row sums of the centred tiles and of their squares into slots 0 and 1.
[[gnu::always_inline]] inline void moments(const Section& dest, Tiles centred, uint32_t tiles) {
    add_up(dest[0], centred, tiles);
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        dest[1].add_product({centred, tile}, {centred, tile});
    }
    dest.reduce_rows<PoolType::SUM>({0, 2});
}

/// From those to the factors, in place.
template <bool SplitsGain = false>
inline void factors(const Section& /*dest*/, [[maybe_unused]] uint32_t inverse_width_bits,
                    [[maybe_unused]] uint32_t eps_bits) {
    static_assert(kOffsetTile == 0 && kGainTile == 1);
    TILEFUSE_RUN_ROUTINE(find_norm_factors<SplitsGain>, kOffsetTile, inverse_width_bits, eps_bits);
}

/// Puts the offset in the first slots, onto which the products with the gain accumulate.
[[gnu::always_inline]] inline void apply_factors(const Section& dest, Tiles centred, Span tiles, Tiles factors,
                                                 Tiles zeros) {
    for (uint32_t slot = 0; slot < tiles.count; ++slot) {
        dest[slot].set_sum<BroadcastType::COL>({zeros}, {factors, kOffsetTile});
    }
    for (uint32_t slot = 0; slot < tiles.count; ++slot) {
        dest[slot].add_product<BroadcastType::COL>({centred, tiles.first + slot}, {factors, kGainTile});
    }
}

}  // namespace tilefuse::kernel::statistics
