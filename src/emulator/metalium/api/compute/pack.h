#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void pack_init(uint32_t ocb, uint32_t /*call_line*/ = __builtin_LINE()) { llk_pack_init(ocb); }

template <bool out_of_order_output = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void pack_tile(uint32_t ifrom_dst, uint32_t icb, uint32_t output_tile_index = 0) {
    llk_pack<is_fp32_dest_acc_en, out_of_order_output>(ifrom_dst, icb, output_tile_index);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void pack_block(uint32_t ifrom_dst, uint32_t icb, uint32_t ntiles) {
    for (uint32_t tile = 0; tile < ntiles; ++tile) {
        emu::pack(ifrom_dst + tile, icb);
    }
}

ALWI void dummy_pack(uint32_t /*cb_id*/) {}
ALWI void pack_reconfig_l1_acc(uint32_t l1_acc_en) { llk_pack_reconfig_l1_acc(l1_acc_en); }
ALWI void pack_relu_config(const ReluConfig& config) { llk_pack_relu_config(config); }

// Earlier names.

ALWI void pack_tile_block(uint32_t ifrom_dst, uint32_t icb, uint32_t ntiles) { pack_block(ifrom_dst, icb, ntiles); }
ALWI void matmul_pack_tile(uint32_t ifrom_dst, uint32_t icb, uint32_t ntiles) { pack_block(ifrom_dst, icb, ntiles); }

ALWI void pack_relu_config(uint32_t config) { llk_pack_relu_config(config); }

}  // namespace ckernel
