#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <DataFormat data_format>
ALWI void mac_tile_init() {
    emu::Op(emu::MultiplyAdd).init();
}

template <DataFormat data_format>
ALWI void mac_tile(uint32_t idst0, uint32_t idst1, uint32_t idst2, uint32_t odst) {
    emu::Op(emu::MultiplyAdd).ternary(idst0, idst1, idst2, odst);
}

}  // namespace ckernel
