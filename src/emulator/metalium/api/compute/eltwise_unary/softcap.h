#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void softcap_tile_init() { emu::Op(emu::Softcap).init(); }

ALWI void softcap_tile(uint32_t idst, uint32_t beta, uint32_t beta_recip) {
    emu::Op(emu::Softcap).unary(idst, beta, beta_recip);
}

}  // namespace ckernel
