#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void rdiv_tile_init() { emu::Op(emu::ReverseDivide).init(); }

template <RoundingMode rounding_mode = RoundingMode::None, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rdiv_tile(uint32_t dst_index, uint32_t value, VectorModeArgument vector_mode = VectorMode::RC) {
    emu::Op(emu::ReverseDivide, is_fp32_dest_acc_en).faces(vector_mode).unary(dst_index, value, rounding_mode);
}

}  // namespace ckernel
