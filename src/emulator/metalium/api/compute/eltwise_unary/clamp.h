#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void clamp_tile_init() { emu::Op(emu::Clamp).init(); }

ALWI void clamp_tile(uint32_t idst, uint32_t param0, uint32_t param1) {
    emu::Op(emu::Clamp).unary(idst, param0, param1);
}

ALWI void clamp_tile_int32(uint32_t idst, uint32_t param0, uint32_t param1) {
    emu::Op(emu::Clamp).of(DataFormat::Int32).unary(idst, param0, param1);
}

}  // namespace ckernel
