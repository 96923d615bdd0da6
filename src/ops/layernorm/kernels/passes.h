// LayerNorm's passes over a slice, once on the matrix unit and once on the SFPU. Both have the same members:
//
//   add        the sum of a block of kInput and kResidual, from tile `first` on, into the first slots of DEST
//   sum        the row sums of kRow into slot 0
//   centre     tiles of kRow less kShift into the first slots; the last slot is left free of results
//   moments    the row sums of kCentred and of its squares into slots 0 and 1
//   normalise  from kCentred and kFactors to the output
#pragma once

#include <cstdint>

#include "api/compute/bcast.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "ops/common/kernels/row_statistics.h"
#include "ops/layernorm/contract.h"

namespace tilefuse::kernel {

using namespace contract::layernorm;

constexpr auto kConstants = constants<Constants>();

/// The tiles of kFactors.
constexpr uint32_t kOffsetTile = 0;
constexpr uint32_t kGainTile = 1;
constexpr uint32_t kFactorTiles = 2;

inline uint32_t norm_buffer(const Work& work, uint32_t row, uint32_t first_tile) {
    return work.reader_writes(row, first_tile) ? kReadersNorm : kNorm;
}

/// For bf16. Operands are cut to TF32 on their way in, and sums are kept in fp32. Statistics are in the first column.
struct MatrixPasses {
    static constexpr uint32_t kAddTiles = kDestTiles;
    static constexpr uint32_t kCentreTiles = kDestTiles;

    static void start() { make_constant(kZeros, 0.0F); }

    static void prepare_add() {
        reconfig_data_format(kInput, kResidual);
        add_init(kInput, kResidual);
    }

    static void add(uint32_t first, uint32_t tiles) {
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            add_tiles(kInput, kResidual, first + slot, first + slot, slot);
        }
    }

    static void sum(uint32_t tiles) {
        add_up(kRow, tiles);
        reduce_rows<PoolType::SUM>(0, 1);
    }

    static void prepare_centre() {
        reconfig_data_format(kRow, kShift);
        sub_bcast_cols_init(kRow, kShift);
    }

    static void centre(uint32_t first, uint32_t tiles) {
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            sub_tiles_bcast_cols(kRow, kShift, first + slot, 0, slot);
        }
    }

    static void moments(uint32_t tiles) {
        add_up(kCentred, tiles);
        mul_init(kCentred, kCentred, /*acc_to_dest=*/true);
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            mul_tiles(kCentred, kCentred, tile, tile, 1);
        }
        reduce_rows<PoolType::SUM>(0, kMomentTiles);
    }

    static void normalise(const Work& work, uint32_t row, uint32_t slice_pages) {
        reconfig_data_format(kCentred, kFactors);
        if constexpr (kConstants.is_affine) {
            cb_reserve_back(kNormalised, slice_pages);
            for_each_chunk({0, work.columns.count}, kBlockTiles, [](Span tiles) {
                apply_factors(tiles);
                finish_section_unpushed(kNormalised, tiles.count);
            });
            cb_push_back(kNormalised, slice_pages);
            apply_parameters(work, row, slice_pages);
        } else {
            pack_reconfig_data_format(kNorm);
            for_each_chunk({0, work.columns.count}, kBlockTiles, [&](Span tiles) {
                apply_factors(tiles);
                finish_section(norm_buffer(work, row, tiles.first), tiles.count, kBlockTiles);
            });
        }
    }

private:
    // Each of these two puts its addend in DEST, onto which the product accumulates.

    static void apply_factors(Span tiles) {
        tile_regs_acquire();
        add_bcast_cols_init(kZeros, kFactors);
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            add_tiles_bcast_cols(kZeros, kFactors, 0, kOffsetTile, slot);
        }
        mul_bcast_cols_init(kCentred, kFactors);
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            mul_tiles_bcast_cols(kCentred, kFactors, tiles.first + slot, kGainTile, slot);
        }
    }

    static void apply_parameters(const Work& work, uint32_t row, uint32_t slice_pages) {
        pack_reconfig_data_format(kNorm);
        reconfig_data_format_srcb(kWeight);
        cb_wait_front(kNormalised, slice_pages);
        for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
            const uint32_t tiles = work.block_tiles(first);
            tile_regs_acquire();
            reconfig_data_format_srcb(kWeight, kBias);
            add_bcast_rows_init(kZeros, kBias);
            for (uint32_t slot = 0; slot < tiles; ++slot) {
                add_tiles_bcast_rows(kZeros, kBias, 0, first + slot, slot);
            }
            reconfig_data_format_srcb(kBias, kWeight);
            mul_bcast_rows_init(kNormalised, kWeight);
            for (uint32_t slot = 0; slot < tiles; ++slot) {
                mul_tiles_bcast_rows(kNormalised, kWeight, first + slot, first + slot, slot);
            }
            finish_section(norm_buffer(work, row, first), tiles, kBlockTiles);
        }
        cb_pop_front(kNormalised, slice_pages);
    }

    /// The elementwise sum of a buffer's tiles, two at a time, into slot 0.
    static void add_up(uint32_t buffer, uint32_t tiles) {
        reconfig_data_format(buffer, buffer);
        const uint32_t unpaired = tiles % 2;
        if (unpaired != 0) {
            copy_init(buffer);
            copy_tile(buffer, 0, 0);
        }
        add_init(buffer, buffer, /*acc_to_dest=*/true);
        for (uint32_t tile = unpaired; tile < tiles; tile += 2) {
            add_tiles(buffer, buffer, tile, tile + 1, 0);
        }
    }
};

/// For fp32, which is unpacked straight to DEST. Statistics are in every column.
struct VectorPasses {
    static constexpr uint32_t kAddTiles = kDestTiles / 2;
    static constexpr uint32_t kCentreTiles = kDestTiles - 1;

    static void start() {}

    static void prepare_add() {
        copy_from(kInput);
        add_binary_tile_init();
    }

    static void add(uint32_t first, uint32_t tiles) {
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            copy_tile(kInput, first + slot, slot);
            copy_tile(kResidual, first + slot, kAddTiles + slot);
            add_binary_tile(slot, kAddTiles + slot, slot);
        }
    }

    static void sum(uint32_t tiles) {
        constexpr uint32_t kTerm = 0;
        constexpr uint32_t kTotal = 1;
        copy_from(kRow);
        copy_tile(kRow, 0, kTotal);
        add_binary_tile_init();
        for (uint32_t tile = 1; tile < tiles; ++tile) {
            copy_tile(kRow, tile, kTerm);
            add_binary_tile(kTotal, kTerm, kTotal);
        }
        reduce_and_spread_rows<PoolType::SUM>(kTotal, 1);
    }

    static void prepare_centre() {
        copy_from(kRow);
        sub_binary_tile_init();
    }

    static void centre(uint32_t first, uint32_t tiles) {
        copy_tile(kShift, 0, kCentreTiles);
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            copy_tile(kRow, first + slot, slot);
            sub_binary_tile(slot, kCentreTiles, slot);
        }
    }

    static void moments(uint32_t tiles) {
        constexpr uint32_t kTerm = 0;
        constexpr uint32_t kSquare = 1;
        constexpr uint32_t kTotal = 2;
        constexpr uint32_t kSquares = 3;
        copy_from(kCentred);
        copy_tile(kCentred, 0, kTotal);
        mul_binary_tile_init();
        mul_binary_tile(kTotal, kTotal, kSquares);
        for (uint32_t tile = 1; tile < tiles; ++tile) {
            copy_tile(kCentred, tile, kTerm);
            mul_binary_tile_init();
            mul_binary_tile(kTerm, kTerm, kSquare);
            add_binary_tile_init();
            add_binary_tile(kTotal, kTerm, kTotal);
            add_binary_tile(kSquares, kSquare, kSquares);
        }
        reduce_and_spread_rows<PoolType::SUM>(kTotal, kMomentTiles);
    }

    static void normalise(const Work& work, uint32_t row, uint32_t /*slice_pages*/) {
        for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
            const uint32_t buffer = norm_buffer(work, row, first);
            cb_reserve_back(buffer, kBlockTiles);
            for (uint32_t tile = first; tile < first + work.block_tiles(first); ++tile) {
                tile_regs_acquire();
                normalise_tile(tile);
                finish_section_unpushed(buffer, 1);
            }
            cb_push_back(buffer, kBlockTiles);
        }
    }

private:
    static void normalise_tile(uint32_t tile) {
        constexpr uint32_t kValue = 0;
        constexpr uint32_t kFactor = 1;
        constexpr uint32_t kAddend = 2;
        copy_from(kCentred);
        copy_tile(kCentred, tile, kValue);
        copy_tile(kFactors, kGainTile, kFactor);
        copy_tile(kFactors, kOffsetTile, kAddend);
        mul_binary_tile_init();
        mul_binary_tile(kValue, kFactor, kValue);
        add_binary_tile_init();
        add_binary_tile(kValue, kAddend, kValue);

        if constexpr (kConstants.is_affine) {
            copy_from(kWeight);
            copy_tile(kWeight, tile, kFactor);
            copy_from(kBias);
            copy_tile(kBias, tile, kAddend);
            sfpu_bcast_row_init();
            sfpu_mul_bcast_row(kValue, kFactor);
            sfpu_add_bcast_row(kValue, kAddend);
        }
    }
};

}  // namespace tilefuse::kernel
