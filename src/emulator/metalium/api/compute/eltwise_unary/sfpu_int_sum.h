// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void sfpu_sum_int_init() { emu::unsupported("sfpu_sum_int_init"); }
ALWI void sfpu_sum_int_col(uint32_t /*idst*/) { emu::unsupported("sfpu_sum_int_col"); }
ALWI void sfpu_sum_int_row(uint32_t /*idst*/) { emu::unsupported("sfpu_sum_int_row"); }
ALWI void sfpu_add_int(uint32_t /*idst*/, uint32_t /*dst_offset*/ = 2, int32_t /*iterations*/ = 8) {
    emu::unsupported("sfpu_add_int");
}

}  // namespace ckernel
