// Builds one strip of terms from the runs that `read_runs` sends.
#pragma once

#include "ops/split_operand/contract.h"
#include "ops/split_operand/kernels/split_tiles.h"

namespace tilefuse::kernel {

namespace split = contract::split;

/// Puts tiles of x + skip in DEST. The sum is the SFPU's, as the matrix unit would round it to 11 bits.
inline void load_sum(const Section& dest, const split::Part& part, Span tiles) {
    dest.load(part.x.buffer, tiles);
    if (part.has_skip()) {
        dest.load(part.skip.buffer, tiles, kSplitBatch);
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot] += dest[kSplitBatch + slot];
        }
    }
}

/// Fills and pushes one slot of the buffer `strips`.
template <class Args, uint32_t Parts, uint32_t Terms>
[[gnu::always_inline]] inline void build_strip(Tiles strips, uint32_t rows, Span strip_k, uint32_t slot_tiles) {
    cb_reserve_back(strips.id(), slot_tiles);
    for (uint32_t index = 0; index < Parts; ++index) {
        const auto part = common_item<Args, split::Part>(index);
        split::for_each_run(part, rows, strip_k, [&](Span k) {
            cb_wait_front(part.x.buffer, split::kRunTiles);
            if (part.has_skip()) {
                cb_wait_front(part.skip.buffer, split::kRunTiles);
            }
            split_tiles<Terms>(
                k.count * rows, split::kRounded, split::kRunTiles,
                [&](const Section& dest, Span tiles) { load_sum(dest, part, tiles); },
                [&](uint32_t tile, uint32_t term) {
                    const uint32_t k_in_strip = k.first - strip_k.first + tile / rows;
                    return Tile{strips, (k_in_strip * Terms + term) * rows + tile % rows};
                });
            cb_pop_front(part.x.buffer, split::kRunTiles);
            if (part.has_skip()) {
                cb_pop_front(part.skip.buffer, split::kRunTiles);
            }
        });
    }
    cb_push_back(strips.id(), slot_tiles);
}

}  // namespace tilefuse::kernel
