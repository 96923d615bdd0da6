#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void lcm_tile_init() { emu::Op(emu::Lcm).init(); }

ALWI void lcm_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Lcm).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
