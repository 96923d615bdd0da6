#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void bitwise_not_tile_init() { emu::Op(emu::Xor).init(); }
ALWI void bitwise_not_tile(uint32_t idst) { emu::Op(emu::Xor).of(DataFormat::Int32).unary(idst, ~0U); }

}  // namespace ckernel
