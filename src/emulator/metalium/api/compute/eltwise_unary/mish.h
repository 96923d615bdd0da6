#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool APPROXIMATION_MODE>
ALWI void mish_tile_init() {
    emu::Op(emu::Mish).init();
}

template <bool APPROXIMATION_MODE, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void mish_tile(uint32_t idst) {
    emu::Op(emu::Mish, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
