// Subtracts one tile's first column from several tiles.
#pragma once

#include "api/compute/bcast.h"

namespace ckernel {

ALWI void sub_bcast_cols_init_short_custom(uint32_t icb0, uint32_t icb1, uint32_t /*ct_dim*/,
                                           uint32_t /*call_line*/ = __builtin_LINE()) {
    sub_bcast_cols_init(icb0, icb1);
}

ALWI void sub_tiles_bcast_cols_custom(uint32_t icb0, uint32_t icb1, uint32_t itile0, uint32_t itile1, uint32_t idst,
                                      uint32_t ct_dim) {
    for (uint32_t tile = 0; tile < ct_dim; ++tile) {
        sub_tiles_bcast_cols(icb0, icb1, itile0 + tile, itile1, idst + tile);
    }
}

}  // namespace ckernel
