#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void cbrt_tile_init() { emu::Op(emu::Cbrt).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void cbrt_tile(uint32_t idst) {
    emu::Op(emu::Cbrt, is_fp32_dest_acc_en).unary(idst);
}

}  // namespace ckernel
