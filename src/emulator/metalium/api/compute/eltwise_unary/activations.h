#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void hardsigmoid_tile_init() { emu::Op(emu::HardSigmoid).init(); }
ALWI void hardsigmoid_tile(uint32_t idst) { emu::Op(emu::HardSigmoid).unary(idst); }

ALWI void hardsigmoid_tile_init_pack() { emu::Op(emu::HardSigmoid).on_pack_thread().init(); }
ALWI void hardsigmoid_tile_pack(uint32_t idst) { emu::Op(emu::HardSigmoid).on_pack_thread().unary(idst); }

ALWI void softsign_tile_init() { emu::Op(emu::Softsign).init(); }
ALWI void softsign_tile(uint32_t idst) { emu::Op(emu::Softsign).unary(idst); }

ALWI void celu_tile_init() { emu::Op(emu::Celu).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void celu_tile(uint32_t idst, uint32_t alpha, uint32_t alpha_recip) {
    emu::Op(emu::Celu, is_fp32_dest_acc_en).unary(idst, alpha, alpha_recip);
}

ALWI void softshrink_tile_init() { emu::Op(emu::SoftShrink).init(); }
ALWI void softshrink_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::SoftShrink).unary(idst, param0); }

ALWI void hardshrink_tile_init() { emu::Op(emu::HardShrink).init(); }
ALWI void hardshrink_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::HardShrink).unary(idst, param0); }

}  // namespace ckernel
