#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void rounding_op_tile_init() { emu::Op(emu::Round).init(); }
ALWI void ceil_tile(uint32_t idst) { emu::Op(emu::Ceil).unary(idst); }
ALWI void floor_tile(uint32_t idst) { emu::Op(emu::Floor).unary(idst); }
ALWI void trunc_tile(uint32_t idst) { emu::Op(emu::Trunc).unary(idst); }
ALWI void frac_tile(uint32_t idst) { emu::Op(emu::Frac).unary(idst); }
ALWI void round_tile(uint32_t idst, int32_t decimals) { emu::Op(emu::Round).unary(idst, decimals); }

// Not emulated.

ALWI void stochastic_round_tile(uint32_t /*idst*/) { emu::unsupported("stochastic_round_tile"); }

}  // namespace ckernel
