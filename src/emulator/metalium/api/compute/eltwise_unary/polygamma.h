// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void polygamma_tile(uint32_t /*idst*/, uint32_t /*n_packed*/, uint32_t /*scale_packed*/) {
    emu::unsupported("polygamma_tile");
}

ALWI void polygamma_tile_init() { emu::unsupported("polygamma_tile_init"); }

}  // namespace ckernel
