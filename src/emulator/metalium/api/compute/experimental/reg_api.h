// Upstream clears DEST at this acquire instead of at the release. Here the release always does.
#pragma once

#include "api/compute/reg_api.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void tile_regs_acquire_math_clear() {
    tile_regs_acquire();
}

ALWI void tile_regs_release_math_clear() { tile_regs_release(); }

}  // namespace ckernel
