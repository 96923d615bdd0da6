#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void softplus_tile_init() { emu::Op(emu::Softplus).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void softplus_tile(uint32_t idst, uint32_t beta, uint32_t beta_reciprocal, uint32_t threshold) {
    emu::Op(emu::Softplus, is_fp32_dest_acc_en).unary(idst, beta, beta_reciprocal, threshold);
}

ALWI void softplus_tile_init_pack() { emu::Op(emu::Softplus).on_pack_thread().init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void softplus_tile_pack(uint32_t idst, uint32_t beta, uint32_t beta_reciprocal, uint32_t threshold) {
    emu::Op(emu::Softplus, is_fp32_dest_acc_en).on_pack_thread().unary(idst, beta, beta_reciprocal, threshold);
}

}  // namespace ckernel
