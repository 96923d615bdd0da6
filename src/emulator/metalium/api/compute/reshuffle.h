// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void reshuffle_rows_tile(uint32_t /*idst*/, uint32_t /*idx_addr*/) { emu::unsupported("reshuffle_rows_tile"); }
ALWI void reshuffle_rows_tile_init() { emu::unsupported("reshuffle_rows_tile_init"); }

}  // namespace ckernel
