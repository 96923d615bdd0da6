// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void digamma_tile(uint32_t /*idst*/) { emu::unsupported("digamma_tile"); }
ALWI void digamma_tile_init() { emu::unsupported("digamma_tile_init"); }

}  // namespace ckernel
