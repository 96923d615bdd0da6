// The middle of an attention step: the exponentials. They take most of its time, so the pack thread runs them, and the
// math thread is free to drive the matrix unit in the other half of DEST.
#pragma once

#include <cstdint>

#include "api/compute/bcast.h"
#include "ops/attention/kernels/scores.h"

namespace tilefuse::kernel {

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
        Exponential<false>::apply(kCorrectionSlot, kConstants.is_fp32 ? VectorMode::RC : VectorMode::C);
        pack_reconfig_data_format(kCorrection);
        push_tiles(kCorrection, 1, 1);
    }
    tile_regs_release();
}

using WeightExponential = Exponential<kConstants.approximates != 0>;

/// Pushes each power as soon as it is there, as somebody may be waiting for it.
inline void push_power(uint32_t slot, VectorMode faces, uint32_t buffer, uint32_t pages) {
    WeightExponential::apply(slot, faces);
    push_tiles(buffer, 1, pages, slot);
}

/// Takes one step from its scores and their maximum to its weights, a section of DEST at a time.
class Weigher {
public:
    Weigher(const Schedule& schedule, const Step& step)
        : schedule_(schedule),
          scores_(step.scores_buffer()),
          keys_(step.keys().count),
          delegated_(step.delegated_tiles()),
          faces_(step.row_to_read() == schedule.top_half_row ? VectorMode::R : VectorMode::RC),
          ends_in_left_half_(step.tail_keys() != 0 && step.tail_keys() <= kFaceKeys) {
        cb_wait_front(kMaximum, 1);
        if (delegated_ > 0) {
            push_exponents();
        }
        if (schedule.chunk_tiles < schedule.key_tiles) {
            carry_maximum(step);
        }
    }

    /// Of kWeights. With the last of them, the pack thread has run all exponentials so far.
    uint32_t pushed_pages() const { return done_ == keys_ ? schedule_.chunk_tiles : done_ - delegated_; }

    void weigh_section() { weigh(1); }

    void finish() {
        weigh(keys_);
        cb_pop_front(scores_, schedule_.chunk_tiles);
        cb_pop_front(kMaximum, 1);
    }

private:
    static constexpr uint32_t kFaceKeys = 16;

    void prepare(uint32_t buffer) const {
        reconfig_data_format(kAnyScores, kMaximum);
        sub_bcast_cols_init(kAnyScores, kMaximum);
        pack_reconfig_data_format(buffer);
    }

    /// Hands the next exponents to the pack thread.
    void subtract(uint32_t tiles) {
        tile_regs_acquire();
        for (uint32_t slot = 0; slot < tiles; ++slot) {
            sub_tiles_bcast_cols(scores_, kMaximum, done_ + slot, 0, slot);
        }
        hand_to_packer();
        done_ += tiles;
    }

    void push_exponents() {
        prepare(kExponents);
        for_each_chunk({0, delegated_}, kDestTiles, [&](Span tiles) {
            subtract(tiles.count);
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                push_tiles(kExponents, 1, 1, slot);
            }
            tile_regs_release();
        });
    }

    [[gnu::noinline]] void weigh(uint32_t most_sections) {
        for (uint32_t section = 0; section < most_sections && done_ < keys_; ++section) {
            // The first and last sections are full if they can be, as each of them hides a weighted sum.
            const uint32_t left = keys_ - done_;
            const bool is_between = done_ > delegated_ && left > kDestTiles;
            const uint32_t tiles = least(is_between ? left - kDestTiles : left, kDestTiles);
            if (section == 0) {
                prepare(kWeights);
            }
            subtract(tiles);
            if (section == 0) {
                WeightExponential::init();
            }
            for (uint32_t slot = 0; slot < tiles - (done_ == keys_ ? 1 : 0); ++slot) {
                push_power(slot, faces_, kWeights, 1);
            }
            if (done_ == keys_) {
                push_last_weight(tiles - 1);
            }
            tile_regs_release();
        }
    }

    /// Faces of padding need no exponential: they hold minus infinity, which the packer's ReLU turns into 0.
    void push_last_weight(uint32_t slot) const {
        const uint32_t pages = schedule_.chunk_tiles - (keys_ - delegated_ - 1);
        if (ends_in_left_half_) {
            pack_relu_config(ReluConfig::zero());
            push_power(slot, VectorMode::C, kWeights, pages);
            pack_relu_config(ReluConfig::none());
        } else {
            push_power(slot, faces_, kWeights, pages);
        }
    }

    const Schedule& schedule_;
    const uint32_t scores_;
    const uint32_t keys_;
    const uint32_t delegated_;
    const VectorMode faces_;
    const bool ends_in_left_half_;
    uint32_t done_ = 0;
};

/// All of an assistant's work for its clients.
inline void assist(const Schedule& schedule, uint32_t clients) {
    copy_from(kExponents);
    pack_reconfig_data_format(kPowers);
    for (uint32_t share = 0; share < schedule.assisted_steps.count * clients; ++share) {
        cb_wait_front(kExponents, schedule.share_tiles);
        for_each_chunk({0, schedule.share_tiles}, kDestTiles, [&](Span tiles) {
            tile_regs_acquire();
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                copy_tile(kExponents, tiles.first + slot, slot);
            }
            hand_to_packer();
            WeightExponential::init();
            for (uint32_t slot = 0; slot < tiles.count; ++slot) {
                push_power(slot, VectorMode::RC, kPowers, 1);
            }
            tile_regs_release();
        });
        cb_pop_front(kExponents, schedule.share_tiles);
    }
}

}  // namespace tilefuse::kernel
