#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void div_int32_floor_tile_init() { emu::Op(emu::FloorDivide).init(); }

ALWI void div_int32_floor_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::FloorDivide).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

ALWI void div_int32_trunc_tile_init() { emu::Op(emu::TruncatingDivide).init(); }

ALWI void div_int32_trunc_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::TruncatingDivide).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
