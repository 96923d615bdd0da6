// LayerNorm's passes over a slice, once on the matrix unit and once on the SFPU. Both have the same members:
//
//   add        the sum of tiles of kInput and kResidual into the first slots of DEST
//   sum        the row sums of kRow into slot 0
//   centre     tiles of kRow less kShift into the first slots; the last slot is left free of results
//   moments    the row sums of kCentred and of its squares into slots 0 and 1
//   normalise  from kCentred and kFactors to the output
#pragma once

#include <cstdint>

#include "ops/device/section.h"
#include "ops/layernorm/contract.h"

namespace tilefuse::kernel {

using namespace contract::layernorm;

constexpr auto kConstants = constants<Constants>();

/// The tiles of kFactors.
constexpr uint32_t kOffsetTile = 0;
constexpr uint32_t kGainTile = 1;
constexpr uint32_t kFactorTiles = 2;

inline Tiles norm_buffer(const Work& work, uint32_t row, uint32_t first_tile) {
    return Tiles(work.reader_writes(row, first_tile) ? kReadersNorm : kNorm).like(kNorm);
}

/// For bf16. Operands are cut to TF32 on their way in, and sums are kept in fp32. Statistics are in the first column.
struct MatrixPasses {
    static constexpr uint32_t kAddTiles = kDestTiles;
    static constexpr uint32_t kCentreTiles = kDestTiles;

    static void start() { make_constant(kZeros, scalar_of(0.0F)); }

    static void add(const Section& dest, Span tiles) {
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].set_sum({kInput, tiles.first + slot}, {kResidual, tiles.first + slot});
        }
    }

    static void sum(const Section& dest, uint32_t tiles) {
        add_up(dest[0], kRow, tiles);
        dest.reduce_rows<PoolType::SUM>({0, 1});
    }

    static void centre(const Section& dest, Span tiles) {
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].set_difference<BroadcastType::COL>({kRow, tiles.first + slot}, {kShift});
        }
    }

    static void moments(const Section& dest, uint32_t tiles) {
        add_up(dest[0], kCentred, tiles);
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            dest[1].add_product({kCentred, tile}, {kCentred, tile});
        }
        dest.reduce_rows<PoolType::SUM>({0, kMomentTiles});
    }

    static void normalise(const Work& work, uint32_t row, uint32_t slice_pages) {
        if constexpr (kConstants.is_affine) {
            cb_reserve_back(kNormalised, slice_pages);
            for_each_chunk({0, work.columns.count}, kBlockTiles, [](Span tiles) {
                const Section dest;
                apply_factors(dest, tiles);
                dest.finish_unpushed(tiles.count, kNormalised);
            });
            cb_push_back(kNormalised, slice_pages);
            cb_wait_front(kNormalised, slice_pages);
        }
        for_each_chunk({0, work.columns.count}, kBlockTiles, [&](Span tiles) {
            const Section dest;
            if constexpr (kConstants.is_affine) {
                apply_parameters(dest, tiles);
            } else {
                apply_factors(dest, tiles);
            }
            dest.finish({0, tiles.count}, norm_buffer(work, row, tiles.first), kBlockTiles);
        });
        if constexpr (kConstants.is_affine) {
            cb_pop_front(kNormalised, slice_pages);
        }
    }

private:
    // Each of these two puts its addend in DEST, onto which the product accumulates.

    static void apply_factors(const Section& dest, Span tiles) {
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].set_sum<BroadcastType::COL>({kZeros}, {kFactors, kOffsetTile});
        }
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].add_product<BroadcastType::COL>({kCentred, tiles.first + slot}, {kFactors, kGainTile});
        }
    }

    static void apply_parameters(const Section& dest, Span tiles) {
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].set_sum<BroadcastType::ROW>({kZeros}, {kBias, tiles.first + slot});
        }
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].add_product<BroadcastType::ROW>({kNormalised, tiles.first + slot},
                                                       {kWeight, tiles.first + slot});
        }
    }

    /// The elementwise sum of a buffer's tiles, two at a time.
    [[gnu::always_inline]] static void add_up(DestTile total, Tiles buffer, uint32_t tiles) {
        const uint32_t unpaired = tiles % 2;
        if (unpaired != 0) {
            total.load({buffer});
        }
        for (uint32_t tile = unpaired; tile < tiles; tile += 2) {
            total.add_sum({buffer, tile}, {buffer, tile + 1});
        }
    }
};

/// For fp32, which is unpacked straight to DEST. Statistics are in every column.
struct VectorPasses {
    static constexpr uint32_t kAddTiles = kDestTiles / 2;
    static constexpr uint32_t kCentreTiles = kDestTiles - 1;

    static void start() {}

    static void add(const Section& dest, Span tiles) {
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].load({kInput, tiles.first + slot});
            dest[kAddTiles + slot].load({kResidual, tiles.first + slot});
            dest[slot] += dest[kAddTiles + slot];
        }
    }

    static void sum(const Section& dest, uint32_t tiles) {
        constexpr uint32_t kTotal = 1;
        const DestTile term = dest[0];
        dest[kTotal].load({kRow});
        for (uint32_t tile = 1; tile < tiles; ++tile) {
            term.load({kRow, tile});
            dest[kTotal] += term;
        }
        dest.reduce_and_spread_rows<PoolType::SUM>({kTotal, 1});
    }

    static void centre(const Section& dest, Span tiles) {
        const DestTile shift = dest[kCentreTiles];
        shift.load({kShift});
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            dest[slot].load({kRow, tiles.first + slot});
            dest[slot] -= shift;
        }
    }

    static void moments(const Section& dest, uint32_t tiles) {
        constexpr uint32_t kTotal = 2;
        const DestTile term = dest[0];
        const DestTile square = dest[1];
        const DestTile total = dest[kTotal];
        const DestTile squares = dest[kTotal + 1];
        total.load({kCentred});
        squares.set<Function::Multiply>(total, total);
        for (uint32_t tile = 1; tile < tiles; ++tile) {
            term.load({kCentred, tile});
            square.set<Function::Multiply>(term, term);
            total += term;
            squares += square;
        }
        dest.reduce_and_spread_rows<PoolType::SUM>({kTotal, kMomentTiles});
    }

    static void normalise(const Work& work, uint32_t row, uint32_t /*slice_pages*/) {
        for_each_chunk({0, work.columns.count}, kBlockTiles, [&](Span tiles) {
            const Tiles buffer = norm_buffer(work, row, tiles.first);
            cb_reserve_back(buffer.id(), kBlockTiles);
            for (uint32_t tile = tiles.first; tile < tiles.end(); ++tile) {
                const Section dest;
                normalise_tile(dest, tile);
                dest.finish_unpushed(1, buffer);
            }
            cb_push_back(buffer.id(), kBlockTiles);
        });
    }

private:
    static void normalise_tile(const Section& dest, uint32_t tile) {
        const DestTile value = dest[0];
        const DestTile factor = dest[1];
        const DestTile addend = dest[2];
        value.load({kCentred, tile});
        factor.load({kFactors, kGainTile});
        addend.load({kFactors, kOffsetTile});
        value *= factor;
        value += addend;
        if constexpr (kConstants.is_affine) {
            factor.load({kWeight, tile});
            addend.load({kBias, tile});
            value.scale_and_shift_by_rows(factor, addend);
        }
    }
};

}  // namespace tilefuse::kernel
