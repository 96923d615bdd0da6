// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void lgamma_stirling_tile(uint32_t /*idst*/) {
    emu::unsupported("lgamma_stirling_tile");
}

ALWI void lgamma_stirling_tile_init() { emu::unsupported("lgamma_stirling_tile_init"); }
ALWI void lgamma_stirling_float_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*idst2*/) {
    emu::unsupported("lgamma_stirling_float_tile");
}
ALWI void lgamma_stirling_float_tile_init() { emu::unsupported("lgamma_stirling_float_tile_init"); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void lgamma_adjusted_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*idst2*/, uint32_t /*idst3*/) {
    emu::unsupported("lgamma_adjusted_tile");
}

ALWI void lgamma_adjusted_tile_init() { emu::unsupported("lgamma_adjusted_tile_init"); }

}  // namespace ckernel
