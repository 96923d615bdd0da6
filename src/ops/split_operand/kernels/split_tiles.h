// Splits fp32 values into a high term, which is what the packer makes of them, and a low term, which is what it makes
// of the rest. The buffers' format decides the scheme: bf16 gives hilo, and Bfp8_b gives block, for which the kernel
// needs `bfp8_pack_precise`, as rounding twice would cost a bit. DEST is fp32.
#pragma once

#include "api/compute/eltwise_binary_sfpu.h"
#include "ops/common/kernels/dest.h"

namespace tilefuse::kernel {

/// Tiles that are split in one acquire. The two DEST slots after them are scratch.
constexpr uint32_t kSplitBatch = 2;
constexpr uint32_t kHighTerm = 0;
constexpr uint32_t kLowTerm = 1;

/// Copies `tiles` of a buffer to DEST, whatever the unpacker was set up for.
inline void load_tiles(uint32_t buffer, Span tiles, uint32_t first_slot) {
    copy_from(buffer);
    for (uint32_t index = 0; index < tiles.count; ++index) {
        copy_tile(buffer, tiles.first + index, first_slot + index);
    }
}

/// Makes `Terms` terms of each of `count` tiles.
///
/// `load(tiles)` puts up to kSplitBatch of them in DEST from slot 0, once for each term. `pack(slot, tile, term)` packs
/// one term. The high terms also pass through `rounded`, a buffer of `rounded_tiles` that belongs to compute alone and
/// has the terms' format, to which the packer is set.
template <uint32_t Terms, class Load, class Pack>
inline void split_tiles(uint32_t count, uint32_t rounded, uint32_t rounded_tiles, const Load& load, const Pack& pack) {
    constexpr bool kHasLowTerm = Terms > 1;
    if constexpr (kHasLowTerm) {
        cb_reserve_back(rounded, rounded_tiles);
    }
    for_each_chunk({0, count}, kSplitBatch, [&](Span tiles) {
        tile_regs_acquire();
        load(tiles);
        hand_to_packer();
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            pack(slot, tiles.first + slot, kHighTerm);
            if constexpr (kHasLowTerm) {
                pack_tile(slot, rounded);
            }
        }
        tile_regs_release();
    });
    if constexpr (kHasLowTerm) {
        cb_push_back(rounded, rounded_tiles);
        cb_wait_front(rounded, rounded_tiles);
        for_each_chunk({0, count}, kSplitBatch, [&](Span tiles) {
            tile_regs_acquire();
            load(tiles);
            load_tiles(rounded, tiles, kSplitBatch);
            sub_binary_tile_init();
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                sub_binary_tile(slot, kSplitBatch + slot, slot);
            }
            hand_to_packer();
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                pack(slot, tiles.first + slot, kLowTerm);
            }
            tile_regs_release();
        });
        cb_pop_front(rounded, rounded_tiles);
    }
}

}  // namespace tilefuse::kernel
