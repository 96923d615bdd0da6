// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void cumsum_tile(uint32_t /*idst*/, bool /*first*/ = true) { emu::unsupported("cumsum_tile"); }
ALWI void cumsum_tile_init() { emu::unsupported("cumsum_tile_init"); }

}  // namespace ckernel
