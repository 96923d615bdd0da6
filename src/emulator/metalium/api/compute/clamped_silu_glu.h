// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void clamped_silu_glu_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/,
                                VectorMode /*vector_mode*/ = VectorMode::RC) {
    emu::unsupported("clamped_silu_glu_tile");
}
ALWI void clamped_silu_glu_tile_init() { emu::unsupported("clamped_silu_glu_tile_init"); }

}  // namespace ckernel
