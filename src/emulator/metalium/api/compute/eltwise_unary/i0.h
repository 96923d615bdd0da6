#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void i0_tile_init() { emu::Op(emu::BesselI0).init(); }
ALWI void i0_tile(uint32_t idst) { emu::Op(emu::BesselI0).unary(idst); }

}  // namespace ckernel
