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

/// For fp32, corrects what the round carries for the new maximum, ahead of the step's weighted sum. That takes the
/// SFPU, as the matrix unit would cut the sums to TF32 at every chunk.
inline void correct_partials(const Schedule& schedule) {
    copy_from(kPartial);
    pack_reconfig_data_format(kCorrected);
    forget_exponential();
    cb_wait_front(kCorrection, 1);
    for_each_chunk({0, schedule.head_tiles}, kSliceTiles, [](Span slice) {
        cb_wait_front(kPartial, kPartialTiles);
        tile_regs_acquire();
        copy_tile(kCorrection, 0, kSpareSlot);
        mul_binary_tile_init();
        for (uint32_t slot = 0; slot < kFirstValueSlot + slice.count; ++slot) {
            copy_tile(kPartial, slot, slot);
            mul_binary_tile(slot, kSpareSlot, slot);
        }
        cb_pop_front(kPartial, kPartialTiles);
        finish_section(kCorrected, kFirstValueSlot + slice.count, kPartialTiles);
    });
    cb_pop_front(kCorrection, 1);
}

/// Starts DEST off with what the round carries, corrected for the new maximum.
inline void resume_slice(uint32_t tiles) {
    constexpr uint32_t kCarried = kConstants.is_fp32 ? kCorrected : kPartial;
    cb_wait_front(kCarried, kPartialTiles);
    if constexpr (kConstants.is_fp32) {
        load_tiles(kCorrected, {0, kFirstValueSlot + tiles}, 0);
    } else {
        cb_wait_front(kCorrection, 1);
        reconfig_data_format(kPartial, kCorrection);
        mul_bcast_cols_init(kPartial, kCorrection);
        for (uint32_t slot = 0; slot < kFirstValueSlot + tiles; ++slot) {
            mul_tiles_bcast_cols(kPartial, kCorrection, slot, 0, slot);
        }
    }
    cb_pop_front(kCarried, kPartialTiles);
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

inline void finish_slice(uint32_t tiles, uint32_t pushed_weights) {
    constexpr bool kSplits = kConstants.output_terms > 1;
    constexpr uint32_t kResult = kSplits ? kUnsplit : kOutput;
    // This sum also holds the math thread back from the SFPU, since its operands are unpacked after the wait.
    reconfig_data_format(kLeastSum, kZeros);
    add_init(kLeastSum, kZeros, /*acc_to_dest=*/true);
    cb_wait_front(kWeights, pushed_weights);
    add_tiles(kLeastSum, kZeros, 0, 0, kWeightSumSlot);
    forget_exponential();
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

/// Takes one step from its weights to what it carries or to its result, a slice at a time.
class WeightedSum {
public:
    WeightedSum(const Schedule& schedule, const Step& step) : schedule_(schedule), step_(step) {}

    bool is_done() const { return first_column_ >= schedule_.head_tiles; }

    /// `pushed_weights` counts the pages of kWeights, of this step and the next, that the pack thread has been given.
    [[gnu::noinline]] void run_slice(uint32_t pushed_weights) {
        const uint32_t tiles = least(kSliceTiles, schedule_.head_tiles - first_column_);
        cb_wait_front(kValues, schedule_.chunk_tiles * schedule_.value_pages());
        tile_regs_acquire();
        if (!step_.is_first_chunk()) {
            resume_slice(tiles);
        }
        add_all_keys(tiles, /*is_trailing=*/pushed_weights == schedule_.chunk_tiles && first_column_ == 0);
        if (step_.is_last_chunk()) {
            finish_slice(tiles, pushed_weights);
        } else {
            pack_reconfig_data_format(kPartial);
            finish_section(kPartial, kFirstValueSlot + tiles, kPartialTiles);
        }
        first_column_ += kSliceTiles;
        if (is_done()) {
            release_operands();
        }
    }

private:
    /// If the pack thread is still at these weights, the last one is waited for only after all others are in.
    void add_all_keys(uint32_t tiles, bool is_trailing) const {
        const uint32_t delegated = step_.delegated_tiles();
        const uint32_t own = step_.keys().count - delegated;
        if (!is_trailing) {
            add_keys(kWeights, {0, own}, schedule_.chunk_tiles, delegated, tiles);
            add_keys(kPowers, {0, delegated}, delegated, 0, tiles);
            return;
        }
        const uint32_t early = own - least(own, kDestTiles);
        add_keys(kWeights, {0, early}, early, delegated, tiles);
        add_keys(kWeights, {early, own - 1 - early}, own - 1, delegated, tiles);
        add_keys(kPowers, {0, delegated}, delegated, 0, tiles);
        add_keys(kWeights, {own - 1, 1}, schedule_.chunk_tiles, delegated, tiles);
    }

    /// `weights` are pages of a buffer that starts at the key `first_key`. They are there once `pages` are.
    [[gnu::noinline]] void add_keys(uint32_t buffer, Span weights, uint32_t pages, uint32_t first_key,
                                    uint32_t tiles) const {
        if (weights.count == 0) {
            return;
        }
        cb_wait_front(buffer, pages);
        const uint32_t stride = schedule_.value_pages();
        const uint32_t columns = kFirstValueSlot + tiles;
        const uint32_t end = weights.end();
        uint32_t value = (first_key + weights.first) * stride + first_column_ / kSliceTiles * kPartialTiles;
        prepare_products(kWeights, kValues, columns, /*transposes=*/false);
        for (uint32_t weight = weights.first; weight != end; ++weight, value += stride) {
            matmul_block(buffer, kValues, weight, value, kWeightSumSlot, /*transpose=*/0, /*ct_dim=*/columns,
                         /*rt_dim=*/1, /*kt_dim=*/1);
        }
    }

    void release_operands() const {
        cb_pop_front(kWeights, schedule_.chunk_tiles);
        if (step_.delegated_tiles() > 0) {
            cb_pop_front(kPowers, step_.delegated_tiles());
        }
        if (!kConstants.is_fp32 && !step_.is_first_chunk()) {
            cb_pop_front(kCorrection, 1);
        }
        if (step_.is_last_round()) {
            cb_pop_front(kValues, schedule_.chunk_tiles * schedule_.value_pages());
        }
    }

    const Schedule& schedule_;
    const Step& step_;
    uint32_t first_column_ = 0;
};

}  // namespace tilefuse::kernel
