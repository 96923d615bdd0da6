// The first half of an attention step: from the queries and a chunk of keys to the scores and their maximum.
#pragma once

#include <cstdint>

#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/bitwise.h"
#include "api/compute/matmul.h"
#include "api/compute/reduce.h"
#include "ops/attention/kernels/exponential.h"

namespace tilefuse::kernel {

constexpr bool kScoresUseSfpu = kConstants.scaling == Scaling::Any || kConstants.truncates_scores != 0;
/// Settings name this one for both, as a buffer that is known at compile time takes less code.
constexpr uint32_t kAnyScores = kEvenScores;
static_assert(kSectionTiles == kDestTiles);

/// Sets up products of one tile of `left` with `columns` consecutive tiles of `right`.
inline void prepare_products(uint32_t left, uint32_t right, uint32_t columns, bool transposes) {
    reconfig_data_format<SrcOrder::Reverse>(left, right);
    matmul_block_init(left, right, transposes, /*ct_dim=*/columns, /*rt_dim=*/1, /*kt_dim=*/1);
}

/// Scaling the queries is less work than scaling the scores.
inline void scale_query(const ComputeArgs& args) {
    const uint32_t head_tiles = args.schedule.head_tiles;
    constexpr bool kOnMatrixUnit = kConstants.scaling == Scaling::PowerOfTwo;
    if constexpr (kOnMatrixUnit) {
        reconfig_data_format(kQuery, kScale);
        mul_init(kQuery, kScale);
    } else {
        copy_from(kQuery);
    }
    pack_reconfig_data_format(kScaledQuery);
    cb_wait_front(kQuery, head_tiles);
    for_each_chunk({0, head_tiles}, kDestTiles, [&](Span tiles) {
        tile_regs_acquire();
        if constexpr (!kOnMatrixUnit) {
            binop_with_scalar_tile_init();  // only now is the pack thread done with the SFPU
        }
        for (uint32_t slot = 0; slot < tiles.count; ++slot) {
            if constexpr (kOnMatrixUnit) {
                mul_tiles(kQuery, kScale, tiles.first + slot, 0, slot);
            } else {
                copy_tile(kQuery, tiles.first + slot, slot);
                mul_unary_tile(slot, args.scale_bits);
            }
        }
        finish_section(kScaledQuery, tiles.count, tiles.count);
    });
    cb_pop_front(kQuery, head_tiles);
}

inline void truncate_to_tf32(uint32_t tiles) {
    constexpr uint32_t kTf32Bits = 0xFFFFE000;
    bitwise_and_tile_init();
    for (uint32_t slot = 0; slot < tiles; ++slot) {
        bitwise_and_tile<DataFormat::Int32>(slot, kTf32Bits);
    }
}

/// Adds `tiles` of kMask to DEST, from `first_slot` on.
inline void add_mask(Span tiles, uint32_t first_slot) {
    reconfig_data_format(kMask, kZeros);
    add_init(kMask, kZeros, /*acc_to_dest=*/true);
    for (uint32_t tile = 0; tile < tiles.count; ++tile) {
        add_tiles(kMask, kZeros, tiles.first + tile, 0, first_slot + tile);
    }
}

[[gnu::noinline]] inline void find_scores(const ComputeArgs& args, const Step& step) {
    const uint32_t scores = step.scores_buffer();
    constexpr bool kScales = kConstants.scaling != Scaling::None;
    constexpr uint32_t kLeft = kScales ? kScaledQuery : kQuery;
    const Schedule& schedule = args.schedule;
    const uint32_t keys = step.keys().count;
    if constexpr (kScoresUseSfpu) {
        forget_exponential();
    }
    if constexpr (kScales) {
        scale_query(args);
    }
    pack_reconfig_data_format(kAnyScores);
    cb_wait_front(kLeft, schedule.head_tiles);
    cb_reserve_back(scores, schedule.chunk_tiles);
    for_each_chunk({0, keys}, kDestTiles, [&](Span tiles) {
        if (tiles.first == 0 || tiles.count < kDestTiles || kConstants.has_mask) {
            prepare_products(kLeft, kKeys, tiles.count, /*transposes=*/true);
        }
        const bool is_last = tiles.end() == keys;
        const uint32_t keys_so_far = is_last ? schedule.chunk_tiles : tiles.end();
        cb_wait_front(kKeys, keys_so_far * schedule.head_tiles);
        tile_regs_acquire();
        for (uint32_t column = 0; column < schedule.head_tiles; ++column) {
            matmul_block(kLeft, kKeys, column, tiles.first * schedule.head_tiles + column * tiles.count, /*idst=*/0,
                         /*transpose=*/1,
                         /*ct_dim=*/tiles.count, /*rt_dim=*/1, /*kt_dim=*/1);
        }
        if constexpr (kConstants.truncates_scores) {
            truncate_to_tf32(tiles.count);
        }
        if constexpr (kConstants.has_mask) {
            cb_wait_front(kMask, keys_so_far);
            add_mask(tiles, 0);
        } else if (is_last && step.tail_keys() != 0) {
            cb_wait_front(kMask, 1);
            add_mask({0, 1}, tiles.count - 1);
        }
        finish_section_unpushed(scores, tiles.count);
    });
    cb_push_back(scores, schedule.chunk_tiles);
    cb_pop_front(kLeft, schedule.head_tiles);
    if constexpr (kConstants.has_mask) {
        cb_pop_front(kMask, schedule.chunk_tiles);
    }
    if (step.is_last_round()) {
        cb_pop_front(kKeys, schedule.chunk_tiles * schedule.head_tiles);
    }
}

/// The maximum over this chunk and those before it.
[[gnu::noinline]] inline void find_maximum(const Schedule& schedule, const Step& step) {
    const auto include = [](uint32_t buffer, uint32_t tile) {
        reduce_tile<PoolType::MAX, ReduceDim::REDUCE_ROW>(buffer, kOnes, tile, /*itile_scaler=*/0, /*idst=*/0);
    };
    const uint32_t scores = step.scores_buffer();
    reconfig_data_format(kAnyScores, kOnes);
    pack_reconfig_data_format(kMaximum);
    reduce_init<PoolType::MAX, ReduceDim::REDUCE_ROW>(kAnyScores, kOnes, kMaximum);
    cb_wait_front(scores, schedule.chunk_tiles);
    tile_regs_acquire();
    for (uint32_t tile = 0; tile < step.keys().count; ++tile) {
        include(scores, tile);
    }
    if (!step.is_first_chunk()) {
        cb_wait_front(kRunningMaximum, 1);
        include(kRunningMaximum, 0);
    } else if (kConstants.has_mask) {
        include(kLowest, 0);
    }
    finish_section(kMaximum, 1, 1);
    reduce_uninit(kAnyScores);
}

}  // namespace tilefuse::kernel
