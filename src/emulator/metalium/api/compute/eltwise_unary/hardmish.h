#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void hardmish_tile_init() { emu::Op(emu::HardMish).init(); }
ALWI void hardmish_tile(uint32_t idst) { emu::Op(emu::HardMish).unary(idst); }

}  // namespace ckernel
