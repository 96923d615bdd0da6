// The quotient is a float.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void div_int32_tile_init() { emu::Op(emu::Divide).init(); }

ALWI void div_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Divide).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
