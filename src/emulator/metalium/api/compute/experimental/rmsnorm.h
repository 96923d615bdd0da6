// Several tiles from a buffer, each with the first element of one slot of DEST.
#pragma once

#include "api/compute/compute_kernel_api.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/experimental/mul_reduce_scalar.h"

namespace ckernel {

namespace emu {

template <EltwiseBinaryType Type>
inline constexpr MatrixMode kWithDestScalar =
    elementwise_mode<Type, BroadcastType::SCALAR, EltwiseBinaryReuseDestType::DEST_TO_SRCB>();

}  // namespace emu

template <EltwiseBinaryType eltwise_binary_type = ELWADD, uint32_t num_tiles>
ALWI void rmsnorm_bcast_scalar_reuse_tiles_init(uint32_t /*icb0*/) {
    emu::init_matrix(emu::kWithDestScalar<eltwise_binary_type>);
}

template <EltwiseBinaryType eltwise_binary_type = ELWADD, uint32_t num_tiles, bool clear_dest = false,
          bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rmsnorm_bcast_scalar_reuse_tiles(uint32_t in_cb_id, uint32_t in_tile_index, uint32_t src_tile_index,
                                           uint32_t dst_tile_index) {
    if (eltwise_binary_type == ELWMUL && !clear_dest) {
        emu::unsupported("rmsnorm_bcast_scalar_reuse_tiles that adds its products to DEST");
    }
    // The scalar's own slot comes last.
    const uint32_t first = src_tile_index - dst_tile_index < num_tiles ? src_tile_index - dst_tile_index + 1 : 0;
    for (uint32_t step = 0; step < num_tiles; ++step) {
        const uint32_t tile = (first + step) % num_tiles;
        emu::elementwise(emu::kWithDestScalar<eltwise_binary_type>, in_cb_id, in_cb_id, in_tile_index + tile, 0,
                         dst_tile_index + tile, src_tile_index);
    }
}

template <uint32_t num_tiles>
ALWI void rmsnorm_mul_bcast_scalar_reuse_tiles_init(uint32_t icb0) {
    rmsnorm_bcast_scalar_reuse_tiles_init<ELWMUL, num_tiles>(icb0);
}

template <uint32_t num_tiles, bool clear_dest = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rmsnorm_mul_bcast_scalar_reuse_tiles(uint32_t in_cb_id, uint32_t in_tile_index, uint32_t src_tile_index,
                                               uint32_t dst_tile_index) {
    rmsnorm_bcast_scalar_reuse_tiles<ELWMUL, num_tiles, clear_dest>(in_cb_id, in_tile_index, src_tile_index,
                                                                    dst_tile_index);
}

}  // namespace ckernel
