#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void sub_int_tile_init() { emu::Op(emu::Subtract).init(); }

template <DataFormat data_format>
ALWI void sub_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Subtract).of(data_format).binary(idst0, idst1, odst);
}

ALWI void rsub_int_tile_init() { emu::Op(emu::ReverseSubtract).init(); }

template <DataFormat data_format>
ALWI void rsub_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ReverseSubtract).of(data_format).binary(idst0, idst1, odst);
}

}  // namespace ckernel
