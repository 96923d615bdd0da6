#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void transpose_init(uint32_t /*icb*/, uint32_t /*call_line*/ = __builtin_LINE()) {
    emu::init_matrix({emu::Matrix::Transpose});
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void transpose_tile(uint32_t icb, uint32_t itile, uint32_t idst) {
    emu::call<emu::Compute::Copy>(emu::word_of({emu::Matrix::Transpose}), icb, itile, idst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void transpose_block(uint32_t icb, uint32_t start_itile, uint32_t start_idst, uint32_t ntiles) {
    for (uint32_t tile = 0; tile < ntiles; ++tile) {
        transpose_tile(icb, start_itile + tile, start_idst + tile);
    }
}

}  // namespace ckernel
