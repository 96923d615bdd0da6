// The earlier names of transpose.h.
#pragma once

#include "api/compute/transpose.h"

namespace ckernel {

ALWI void transpose_wh_init(uint32_t icb, uint32_t ocb) {
    compute_kernel_hw_startup(icb, ocb);
    transpose_init(icb);
}

ALWI void transpose_wh_init_short(uint32_t icb) { transpose_init(icb); }
ALWI void transpose_wh_tile(uint32_t icb, uint32_t itile, uint32_t idst) { transpose_tile(icb, itile, idst); }

}  // namespace ckernel
