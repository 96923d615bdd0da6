#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void elu_tile_init() { emu::Op(emu::Elu).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void elu_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Elu, is_fp32_dest_acc_en).unary(idst, param0);
}

}  // namespace ckernel
