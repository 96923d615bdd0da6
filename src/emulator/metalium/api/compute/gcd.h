#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void gcd_tile_init() { emu::Op(emu::Gcd).init(); }

ALWI void gcd_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Gcd).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
