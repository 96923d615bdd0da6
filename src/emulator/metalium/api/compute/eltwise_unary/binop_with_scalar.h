// A scalar is the bits of an fp32 value.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum { ADD_UNARY, SUB_UNARY, MUL_UNARY, DIV_UNARY, RSUB_UNARY };

ALWI void binop_with_scalar_tile_init() { emu::Op(emu::Add).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void add_unary_tile(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Add, is_fp32_dest_acc_en).unary(idst, param1);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sub_unary_tile(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Subtract, is_fp32_dest_acc_en).unary(idst, param1);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void mul_unary_tile(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Multiply, is_fp32_dest_acc_en).unary(idst, param1);
}

/// As upstream's, this takes the divisor's reciprocal.
template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void div_unary_tile(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Multiply, is_fp32_dest_acc_en).unary(idst, param1);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rsub_unary_tile(uint32_t idst, uint32_t param1) {
    emu::Op(emu::ReverseSubtract, is_fp32_dest_acc_en).rounding().unary(idst, param1);
}

ALWI void add_unary_tile_int32(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Add).of(DataFormat::Int32).unary(idst, param1);
}

ALWI void sub_unary_tile_int32(uint32_t idst, uint32_t param1) {
    emu::Op(emu::Subtract).of(DataFormat::Int32).unary(idst, param1);
}

}  // namespace ckernel
