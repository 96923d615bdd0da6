// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void dropout_tile(uint32_t /*idst*/, uint32_t /*probability*/, uint32_t /*scale_factor*/) {
    emu::unsupported("dropout_tile");
}
ALWI void dropout_kernel_init(uint32_t /*seed*/ = 0) { emu::unsupported("dropout_kernel_init"); }

}  // namespace ckernel
