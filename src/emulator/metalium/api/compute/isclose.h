#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void isclose_binary_tile_init() { emu::Op(emu::IsClose).init(); }

template <bool EQUAL_NAN = false>
ALWI void isclose_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst, uint32_t rtol_bits, uint32_t atol_bits) {
    emu::Op(EQUAL_NAN ? emu::IsCloseOrNan : emu::IsClose).binary(idst0, idst1, odst, rtol_bits, atol_bits);
}

}  // namespace ckernel
