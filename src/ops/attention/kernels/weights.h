// The middle of an attention step: the exponentials. They take most of its time, so the pack thread runs them, and the
// math thread is free to drive the matrix unit in the other half of DEST.
#pragma once

#include <cstdint>

#include "api/compute/bcast.h"
#include "api/compute/eltwise_unary/exp.h"
#include "ops/attention/kernels/scores.h"

namespace tilefuse::kernel {

/// On the pack thread. Unless the inputs are fp32, the SFPU's cheaper routine for bf16 is accurate enough.
template <bool Approximate>
struct Exponential {
    static constexpr bool kFp32 = kConstants.is_fp32 != 0;
    static constexpr uint32_t kOneBits = 0x3F800000;

    static void init() { exp_packthread_tile_init<Approximate, kOneBits, InputClamping::ClampToNegative, kFp32>(); }

    static void apply(Span slots, VectorMode faces = VectorMode::RC) {
        for (uint32_t slot = slots.first; slot < slots.end(); ++slot) {
            exp_packthread_tile<Approximate, /*scale_en=*/false, InputClamping::ClampToNegative, /*iterations=*/8,
                                kFp32>(slot, faces);
        }
        PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU));
    }
};

/// Finds the factor by which what the round carries has to shrink, and keeps the new maximum for the next chunk. The
/// factor is never approximate, as its errors would multiply from chunk to chunk.
inline void carry_maximum(const Step& step) {
    constexpr uint32_t kCorrectionSlot = 0;
    constexpr uint32_t kMaximumSlot = 1;
    reconfig_data_format(kRunningMaximum, kMaximum);
    tile_regs_acquire();
    if (!step.is_first_chunk()) {
        sub_bcast_cols_init(kRunningMaximum, kMaximum);
        sub_tiles_bcast_cols(kRunningMaximum, kMaximum, 0, 0, kCorrectionSlot);
        cb_pop_front(kRunningMaximum, 1);
    }
    if (!step.is_last_chunk()) {
        add_bcast_cols_init(kZeros, kMaximum);
        add_tiles_bcast_cols(kZeros, kMaximum, 0, 0, kMaximumSlot);
    }
    hand_to_packer();
    if (!step.is_last_chunk()) {
        pack_reconfig_data_format(kRunningMaximum);
        cb_reserve_back(kRunningMaximum, 1);
        pack_tile(kMaximumSlot, kRunningMaximum);
        cb_push_back(kRunningMaximum, 1);
    }
    if (!step.is_first_chunk()) {
        Exponential<false>::init();
        // The matrix unit broadcasts the first column, while the SFPU needs all of them.
        Exponential<false>::apply({kCorrectionSlot, 1}, kConstants.is_fp32 ? VectorMode::RC : VectorMode::C);
        pack_reconfig_data_format(kCorrection);
        push_tiles(kCorrection, 1, 1);
    }
    tile_regs_release();
}

/// The keys whose weights share a section of DEST with `first`. The last section is a full one, as the longer it takes,
/// the more of the weighted sum it hides.
inline Span section_at(const Step& step, uint32_t first) {
    const uint32_t left = step.keys().count - first;
    return {first, left > kDestTiles ? least(left - kDestTiles, kDestTiles) : left};
}

/// exp(score - maximum) for some whole sections of the step's keys.
inline void find_weights(const Schedule& schedule, const Step& step, Span keys) {
    using Exp = Exponential<kConstants.approximates != 0>;
    const uint32_t scores = step.scores_buffer();
    reconfig_data_format(scores, kMaximum);
    sub_bcast_cols_init(scores, kMaximum);
    pack_reconfig_data_format(kWeights);
    for (Span tiles = section_at(step, keys.first); tiles.first < keys.end(); tiles = section_at(step, tiles.end())) {
        tile_regs_acquire();
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            sub_tiles_bcast_cols(scores, kMaximum, tiles.first + slot, 0, slot);
        }
        hand_to_packer();
        if (tiles.first == 0) {
            Exp::init();
        }
        Exp::apply({0, tiles.count});
        const bool is_last = tiles.end() == step.keys().count;
        push_tiles(kWeights, tiles.count, is_last ? schedule.chunk_tiles - tiles.first : tiles.count);
        tile_regs_release();
    }
}

}  // namespace tilefuse::kernel
