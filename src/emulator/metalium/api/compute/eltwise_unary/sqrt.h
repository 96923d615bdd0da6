#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool legacy_compat = false>
ALWI void sqrt_tile_init() {
    emu::Op(emu::Sqrt).approximate(APPROX).init();
}

template <bool FAST_APPROX = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sqrt_tile(uint32_t idst) {
    emu::Op(emu::Sqrt, is_fp32_dest_acc_en).approximate(APPROX).unary(idst);
}

}  // namespace ckernel
