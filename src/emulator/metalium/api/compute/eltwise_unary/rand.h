// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void rand_tile(uint32_t /*idst*/, uint32_t /*from*/, uint32_t /*scale*/) { emu::unsupported("rand_tile"); }
ALWI void rand_tile_init(uint32_t /*seed*/ = 0, uint32_t /*stream_id*/ = 0) { emu::unsupported("rand_tile_init"); }

}  // namespace ckernel
