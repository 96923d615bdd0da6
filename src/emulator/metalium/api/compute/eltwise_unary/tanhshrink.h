#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanhshrink_tile_init() {
    emu::Op(emu::TanhShrink).init();
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanhshrink_tile(uint32_t idst) {
    emu::Op(emu::TanhShrink, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
