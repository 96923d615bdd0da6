// Products of fp32 tiles that are good to about 20 bits, whatever the values' magnitudes.
//
// The matrix unit loses bits in two ways. It reads 10 of an operand, so each operand is split into those 10 and the
// rest. And it rounds the products of a group along K at the largest of them, so the left high term is combed into
// tiles with one value in each group. The products with a low term are too small for that rounding to matter.
#pragma once

#include <cstdint>

#include "ops/attention/contract.h"
#include "ops/device/section.h"

namespace tilefuse::kernel {

using namespace contract::attention;

// Slots of DEST.
constexpr uint32_t kHighSlot = 0;
constexpr uint32_t kLowSlot = 1;

/// From a tile that is in both slots to its terms.
inline void split_in_dest(const Section& dest) {
    constexpr Scalar kTenBits{0xFFFFC000};
    dest[kHighSlot].apply<Function::KeepBits>(kTenBits);
    dest[kLowSlot] -= dest[kHighSlot];
}

/// Ends a section with its first slot as the next left operand.
inline void finish_as_left(const Section& dest) {
    dest[kLowSlot].set<Function::Copy>(dest[kHighSlot], dest[kHighSlot]);
    split_in_dest(dest);
    dest.finish({kHighSlot, kPreciseTerms}, kLeftTerms, kPreciseTerms);
}

[[gnu::noinline]] inline void comb_left() {
    cb_wait_front(kLeftTerms, kPreciseTerms);
    cb_wait_front(kCombs, 1);
    for_each_chunk({0, kGroupSize}, kDestTiles, [](Span combs) {
        const Section dest;
        for (uint32_t slot = 0; slot < kDestTiles; ++slot) {
            dest[slot].add_product<BroadcastType::ROW>({kLeftTerms, kHighSlot}, {kCombs}, combs.first + slot);
        }
        dest.finish({0, kDestTiles}, kCombed, kDestTiles);
    });
}

/// `tile_of(i)` is one of the `tiles`, which fit a section.
template <class TileOf>
inline void push_right_terms(Span tiles, const TileOf& tile_of) {
    cb_reserve_back(kRightTerms, kPreciseTerms * kDestTiles);
    for (uint32_t index = 0; index < tiles.count; ++index) {
        const Section dest;
        dest[kHighSlot].load(tile_of(tiles.first + index));
        dest[kLowSlot].load(tile_of(tiles.first + index));
        split_in_dest(dest);
        dest.hand_over();
        dest.pack_at({kHighSlot, 1}, {kRightTerms, index});
        dest.pack_at({kLowSlot, 1}, {kRightTerms, kDestTiles + index});
    }
    cb_push_back(kRightTerms, kPreciseTerms * kDestTiles);
}

[[gnu::noinline]] inline void add_section(uint32_t tiles, bool transposes, Tile first_sum) {
    cb_wait_front(kCombed, kGroupSize);
    cb_wait_front(kRightTerms, kPreciseTerms * kDestTiles);
    const Section dest;
    const Products products = dest.products(kCombed, kRightTerms, 1, tiles, transposes);
    products.add({kLeftTerms, kLowSlot}, 0);
    products.add({kLeftTerms, kHighSlot}, kDestTiles);
    for (uint32_t comb = 0; comb < kGroupSize; ++comb) {
        products.add({kCombed, comb}, 0);
    }
    cb_pop_front(kRightTerms, kPreciseTerms * kDestTiles);
    dest.hand_over();
    dest.pack_at({0, tiles}, first_sum, {/*adds=*/true});
}

/// Uses up the next left operand: adds its product with each of `count` tiles `tile_of(i)`, or with their transposes,
/// to the reserved pages from `first_sum` on.
template <class TileOf>
inline void add_exact_products(uint32_t count, const TileOf& tile_of, bool transposes, Tile first_sum) {
    for_each_chunk({0, count}, kDestTiles, [&](Span tiles) {
        push_right_terms(tiles, tile_of);
        if (tiles.first == 0) {
            comb_left();
        }
        add_section(tiles.count, transposes, {first_sum.buffer, first_sum.index + tiles.first});
    });
    cb_pop_front(kLeftTerms, kPreciseTerms);
    cb_pop_front(kCombed, kGroupSize);
}

}  // namespace tilefuse::kernel
