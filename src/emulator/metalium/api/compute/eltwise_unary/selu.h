#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void selu_tile_init() { emu::Op(emu::Selu).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void selu_tile(uint32_t idst, uint32_t scale, uint32_t alpha) {
    emu::Op(emu::Selu, is_fp32_dest_acc_en).unary(idst, scale, alpha);
}

ALWI void selu_tile_init_pack() { emu::Op(emu::Selu).on_pack_thread().init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void selu_tile_pack(uint32_t idst, uint32_t scale, uint32_t alpha) {
    emu::Op(emu::Selu, is_fp32_dest_acc_en).on_pack_thread().unary(idst, scale, alpha);
}

}  // namespace ckernel
