#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void negative_tile_init() { emu::Op(emu::Negate).init(); }
ALWI void negative_tile(uint32_t idst) { emu::Op(emu::Negate).unary(idst); }

ALWI void negative_tile_int32(uint32_t idst) { emu::Op(emu::Negate).of(DataFormat::Int32).unary(idst); }

}  // namespace ckernel
