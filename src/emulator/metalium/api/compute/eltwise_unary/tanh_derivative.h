#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool fast_and_approx = false>
ALWI void tanh_derivative_tile_init() {
    emu::Op(emu::TanhDerivative).init();
}

template <bool fast_and_approx = false, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tanh_derivative_tile(uint32_t idst) {
    emu::Op(emu::TanhDerivative, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
