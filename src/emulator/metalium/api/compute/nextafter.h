#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void nextafter_binary_tile_init() { emu::Op(emu::NextAfter).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void nextafter_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::NextAfter, is_fp32_dest_acc_en).binary(idst0, idst1, odst, 1);
}

ALWI void nextafter_bf16_binary_tile_init() { emu::Op(emu::NextAfter).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void nextafter_bf16_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::NextAfter, is_fp32_dest_acc_en).binary(idst0, idst1, odst, 1 << 16);
}

}  // namespace ckernel
