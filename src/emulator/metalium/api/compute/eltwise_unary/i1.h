#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void i1_tile_init() { emu::Op(emu::BesselI1).init(); }
ALWI void i1_tile(uint32_t idst) { emu::Op(emu::BesselI1).unary(idst); }

}  // namespace ckernel
