#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void prelu_tile_init() { emu::Op(emu::LeakyRelu).init(); }
ALWI void prelu_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::LeakyRelu).unary(idst, param0); }

}  // namespace ckernel
