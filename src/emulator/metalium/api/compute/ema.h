// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void ema_init(uint32_t /*alpha*/, uint32_t /*beta*/) { emu::unsupported("ema_init"); }
ALWI void ema_clear_previous_output() { emu::unsupported("ema_clear_previous_output"); }
ALWI void ema_tile(uint32_t /*input_dst_index*/) { emu::unsupported("ema_tile"); }

}  // namespace ckernel
