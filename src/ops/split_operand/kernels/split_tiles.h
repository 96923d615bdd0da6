// Splits fp32 values into a high term, which is what the packer makes of them, and a low term, which is what it makes
// of the rest. The buffers' format decides the scheme: bf16 gives hilo, and Bfp8_b gives block, for which the kernel
// needs `bfp8_pack_precise`, as rounding twice would cost a bit. DEST is fp32.
#pragma once

#include "ops/device/section.h"

namespace tilefuse::kernel {

/// Tiles that are split in one acquire. The two DEST slots after them are scratch.
constexpr uint32_t kSplitBatch = 2;
constexpr uint32_t kHighTerm = 0;
constexpr uint32_t kLowTerm = 1;

/// Makes `Terms` terms of each of `count` tiles.
///
/// `load(dest, tiles)` puts up to kSplitBatch of them in DEST from slot 0, once for each term. `place_of(tile, term)`
/// is the reserved page that a term goes to. The high terms also pass through `rounded`, a buffer of `rounded_tiles`
/// that belongs to compute alone and has the terms' format.
template <uint32_t Terms, class Load, class Place>
inline void split_tiles(uint32_t count, Tiles rounded, uint32_t rounded_tiles, const Load& load,
                        const Place& place_of) {
    constexpr bool kHasLowTerm = Terms > 1;
    if constexpr (kHasLowTerm) {
        cb_reserve_back(rounded.id(), rounded_tiles);
    }
    for_each_chunk({0, count}, kSplitBatch, [&](Span tiles) {
        const Section dest;
        load(dest, tiles);
        dest.hand_over();
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest.pack_at({slot, 1}, place_of(tiles.first + slot, kHighTerm));
        }
        if constexpr (kHasLowTerm) {
            dest.pack({0, tiles.count}, rounded);
        }
    });
    if constexpr (kHasLowTerm) {
        cb_push_back(rounded.id(), rounded_tiles);
        cb_wait_front(rounded.id(), rounded_tiles);
        for_each_chunk({0, count}, kSplitBatch, [&](Span tiles) {
            const Section dest;
            load(dest, tiles);
            dest.load(rounded, tiles, kSplitBatch);
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                dest[slot] -= dest[kSplitBatch + slot];
            }
            dest.hand_over();
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                dest.pack_at({slot, 1}, place_of(tiles.first + slot, kLowTerm));
            }
        });
        cb_pop_front(rounded.id(), rounded_tiles);
    }
}

}  // namespace tilefuse::kernel
