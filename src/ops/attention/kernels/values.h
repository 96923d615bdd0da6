// The end of an attention step: the weighted sum of the values and, after the last chunk, its division by the sum of
// the weights. That sum is a product too, with a tile of ones, so whatever bits the matrix unit drops from a weight, it
// drops them from both.
#pragma once

#include <cstdint>

#include "api/compute/bcast.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/recip.h"
#include "ops/attention/kernels/scores.h"
#include "ops/split_operand/kernels/split_tiles.h"

namespace tilefuse::kernel {

// Slots of DEST, and the order of a slice's tiles in kPartial.
constexpr uint32_t kWeightSumSlot = 0;
constexpr uint32_t kFirstValueSlot = 1;
constexpr uint32_t kSpareSlot = kPartialTiles;
static_assert(kSpareSlot < kDestTiles);

/// Starts DEST off with what the round carries, corrected for the new maximum.
inline void resume_slice(const Schedule& schedule, uint32_t tiles) {
    cb_wait_front(kCorrection, 1);
    cb_wait_front(kPartial, kPartialTiles);
    if constexpr (kConstants.is_fp32) {
        // The matrix unit would cut the sums to TF32 at every chunk. The SFPU is free once the last weight is there.
        cb_wait_front(kWeights, schedule.chunk_tiles);
        copy_from(kPartial);
        copy_tile(kCorrection, 0, kSpareSlot);
        mul_binary_tile_init();
        for (uint32_t slot = 0; slot < kFirstValueSlot + tiles; ++slot) {
            copy_tile(kPartial, slot, slot);
            mul_binary_tile(slot, kSpareSlot, slot);
        }
    } else {
        reconfig_data_format(kPartial, kCorrection);
        mul_bcast_cols_init(kPartial, kCorrection);
        for (uint32_t slot = 0; slot < kFirstValueSlot + tiles; ++slot) {
            mul_tiles_bcast_cols(kPartial, kCorrection, slot, 0, slot);
        }
    }
    cb_pop_front(kPartial, kPartialTiles);
}

inline void add_weighted_values(const Schedule& schedule, Span keys, Span slice) {
    prepare_products(kWeights, kValues, slice.count, /*transposes=*/false);
    for (uint32_t key = keys.first; key < keys.end(); ++key) {
        matmul_block(kWeights, kValues, key, key * schedule.head_tiles + slice.first, kFirstValueSlot, /*transpose=*/0,
                     /*ct_dim=*/slice.count, /*rt_dim=*/1, /*kt_dim=*/1);
    }
    prepare_products(kWeights, kOnes, 1, /*transposes=*/false);
    for (uint32_t key = keys.first; key < keys.end(); ++key) {
        matmul_block(kWeights, kOnes, key, 0, kWeightSumSlot, /*transpose=*/0, /*ct_dim=*/1, /*rt_dim=*/1,
                     /*kt_dim=*/1);
    }
}

inline void split_slice(uint32_t tiles) {
    constexpr uint32_t kTerms = kConstants.output_terms;
    pack_reconfig_data_format(kOutput);
    cb_wait_front(kUnsplit, kSliceTiles);
    cb_reserve_back(kOutput, kSliceTiles * kTerms);
    split_tiles<kTerms>(
        tiles, kRounded, kSliceTiles, [](Span batch) { load_tiles(kUnsplit, batch, 0); },
        [](uint32_t slot, uint32_t tile, uint32_t term) {
            pack_tile</*out_of_order_output=*/true>(slot, kOutput, tile * kTerms + term);
        });
    cb_push_back(kOutput, kSliceTiles * kTerms);
    cb_pop_front(kUnsplit, kSliceTiles);
}

inline void finish_slice(uint32_t tiles) {
    constexpr bool kSplits = kConstants.output_terms > 1;
    constexpr uint32_t kResult = kSplits ? kUnsplit : kOutput;
    if constexpr (kConstants.has_mask) {
        binop_with_scalar_tile_init();
        add_unary_tile(kWeightSumSlot, contract::kLeastSumBits);
    }
    recip_tile_init();
    recip_tile(kWeightSumSlot);
    mul_binary_tile_init();
    for (uint32_t slot = kFirstValueSlot; slot < kFirstValueSlot + tiles; ++slot) {
        mul_binary_tile(slot, kWeightSumSlot, slot);
    }
    pack_reconfig_data_format(kResult);
    finish_section(kResult, tiles, kSliceTiles, kFirstValueSlot);
    if constexpr (kSplits) {
        split_slice(tiles);
    }
}

inline void sum_values(const Schedule& schedule, const Step& step) {
    // The products of all but the last weights run while the pack thread is still working those out.
    const uint32_t keys = step.keys().count;
    const uint32_t early_keys = keys - least(keys, kDestTiles);
    cb_wait_front(kValues, schedule.chunk_pages());
    for_each_chunk({0, schedule.head_tiles}, kSliceTiles, [&](Span slice) {
        tile_regs_acquire();
        if (!step.is_first_chunk()) {
            resume_slice(schedule, slice.count);
        }
        const uint32_t done = slice.first == 0 ? early_keys : 0;
        if (done > 0) {
            cb_wait_front(kWeights, done);
            add_weighted_values(schedule, {0, done}, slice);
        }
        cb_wait_front(kWeights, schedule.chunk_tiles);
        add_weighted_values(schedule, {done, keys - done}, slice);
        if (step.is_last_chunk()) {
            finish_slice(slice.count);
        } else {
            pack_reconfig_data_format(kPartial);
            finish_section(kPartial, kFirstValueSlot + slice.count, kPartialTiles);
        }
    });
    cb_pop_front(kWeights, schedule.chunk_tiles);
    if (!step.is_first_chunk()) {
        cb_pop_front(kCorrection, 1);
    }
    if (step.is_last_round()) {
        cb_pop_front(kValues, schedule.chunk_pages());
    }
}

}  // namespace tilefuse::kernel
