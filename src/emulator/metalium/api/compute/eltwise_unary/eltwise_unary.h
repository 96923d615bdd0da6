#pragma once

#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void unary_op_init_common(uint32_t icb, uint32_t ocb, uint32_t /*call_line*/ = __builtin_LINE()) {
    compute_kernel_hw_startup(icb, ocb);
    copy_init(icb);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void init_sfpu(uint32_t icb, uint32_t ocb, uint32_t /*call_line*/ = __builtin_LINE()) {
    unary_op_init_common(icb, ocb);
}

}  // namespace ckernel
