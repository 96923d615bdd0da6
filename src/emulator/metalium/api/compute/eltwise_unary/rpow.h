#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void rpow_tile_init() { emu::Op(emu::ReversePower).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rpow_tile(uint32_t idst, uint32_t base_val, VectorModeArgument vector_mode = VectorMode::RC) {
    emu::Op(emu::ReversePower, is_fp32_dest_acc_en).faces(vector_mode).unary(idst, base_val);
}

}  // namespace ckernel
