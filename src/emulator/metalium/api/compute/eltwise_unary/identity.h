#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void identity_tile_init() { emu::Op(emu::Copy).init(); }
ALWI void identity_tile(uint32_t idst) { emu::Op(emu::Copy).unary(idst); }

ALWI void identity_tile_uint32(uint32_t idst) { identity_tile(idst); }

}  // namespace ckernel
