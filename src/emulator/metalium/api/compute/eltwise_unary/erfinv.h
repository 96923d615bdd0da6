#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void erfinv_tile_init() { emu::Op(emu::ErfInverse).init(); }
ALWI void erfinv_tile(uint32_t idst) { emu::Op(emu::ErfInverse).unary(idst); }

}  // namespace ckernel
