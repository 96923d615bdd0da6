#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void add_int_tile_init() { emu::Op(emu::Add).init(); }

template <DataFormat data_format>
ALWI void add_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Add).of(data_format).binary(idst0, idst1, odst);
}

}  // namespace ckernel
