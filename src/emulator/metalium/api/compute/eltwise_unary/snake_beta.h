#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void snake_beta_tile_init() { emu::Op(emu::SnakeBeta).init(); }

template <DataFormat data_format, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void snake_beta_tile(uint32_t idst_x, uint32_t idst_alpha, uint32_t idst_beta, uint32_t idst_out) {
    emu::Op(emu::SnakeBeta, is_fp32_dest_acc_en).ternary(idst_x, idst_alpha, idst_beta, idst_out);
}

}  // namespace ckernel
