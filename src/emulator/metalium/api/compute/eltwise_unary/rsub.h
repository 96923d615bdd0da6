#pragma once

#include "api/compute/eltwise_unary/binop_with_scalar.h"

namespace ckernel {

ALWI void rsub_tile_init() { emu::Op(emu::ReverseSubtract).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rsub_tile(uint32_t idst, uint32_t scalar) {
    rsub_unary_tile<is_fp32_dest_acc_en>(idst, scalar);
}

ALWI void rsub_unary_int32_tile_init() { emu::Op(emu::ReverseSubtract).init(); }

ALWI void rsub_unary_int32_tile(uint32_t idst, uint32_t scalar) {
    emu::Op(emu::ReverseSubtract).of(DataFormat::Int32).unary(idst, scalar);
}

}  // namespace ckernel
