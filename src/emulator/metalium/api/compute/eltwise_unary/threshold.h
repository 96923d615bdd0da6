#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void threshold_tile_init() { emu::Op(emu::Threshold).init(); }

ALWI void threshold_tile(uint32_t idst, uint32_t param0, uint32_t param1) {
    emu::Op(emu::Threshold).unary(idst, param0, param1);
}

}  // namespace ckernel
