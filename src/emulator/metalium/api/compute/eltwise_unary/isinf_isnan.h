#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void isinf_tile_init() { emu::Op(emu::IsInf).init(); }
ALWI void isinf_tile(uint32_t idst) { emu::Op(emu::IsInf).unary(idst); }

ALWI void isnan_tile_init() { emu::Op(emu::IsNan).init(); }
ALWI void isnan_tile(uint32_t idst) { emu::Op(emu::IsNan).unary(idst); }

ALWI void isfinite_tile_init() { emu::Op(emu::IsFinite).init(); }
ALWI void isfinite_tile(uint32_t idst) { emu::Op(emu::IsFinite).unary(idst); }

ALWI void isposinf_tile_init() { emu::Op(emu::Equal).init(); }
ALWI void isposinf_tile(uint32_t idst) { emu::Op(emu::Equal).unary(idst, emu::kFloatInfinity); }

ALWI void isneginf_tile_init() { emu::Op(emu::Equal).init(); }
ALWI void isneginf_tile(uint32_t idst) { emu::Op(emu::Equal).unary(idst, emu::kFloatMinusInfinity); }

}  // namespace ckernel
