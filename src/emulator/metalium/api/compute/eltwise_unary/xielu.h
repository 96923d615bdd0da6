// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void xielu_tile(uint32_t /*idst*/, uint32_t /*alpha_p*/, uint32_t /*alpha_n*/) {
    emu::unsupported("xielu_tile");
}

ALWI void xielu_tile_init() { emu::unsupported("xielu_tile_init"); }

}  // namespace ckernel
