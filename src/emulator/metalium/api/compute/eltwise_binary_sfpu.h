#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void add_binary_tile_init() { emu::Op(emu::Add).init(); }
ALWI void sub_binary_tile_init() { emu::Op(emu::Subtract).init(); }
ALWI void rsub_binary_tile_init() { emu::Op(emu::ReverseSubtract).init(); }
ALWI void mul_binary_tile_init() { emu::Op(emu::Multiply).init(); }
ALWI void div_binary_tile_init() { emu::Op(emu::Divide).init(); }
ALWI void power_binary_tile_init() { emu::Op(emu::Power).init(); }

template <DstRoundingMode dst_rounding_mode = DstRoundingMode::Default, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void add_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Add, is_fp32_dest_acc_en)
        .rounding(dst_rounding_mode == DstRoundingMode::NearestEven)
        .binary(idst0, idst1, odst);
}

template <DstRoundingMode dst_rounding_mode = DstRoundingMode::Default, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sub_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Subtract, is_fp32_dest_acc_en)
        .rounding(dst_rounding_mode == DstRoundingMode::NearestEven)
        .binary(idst0, idst1, odst);
}

template <DstRoundingMode dst_rounding_mode = DstRoundingMode::Default, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rsub_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ReverseSubtract, is_fp32_dest_acc_en)
        .rounding(dst_rounding_mode == DstRoundingMode::NearestEven)
        .binary(idst0, idst1, odst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void mul_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Multiply, is_fp32_dest_acc_en).rounding().binary(idst0, idst1, odst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void div_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Divide, is_fp32_dest_acc_en).binary(idst0, idst1, odst);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void power_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Power, is_fp32_dest_acc_en).binary(idst0, idst1, odst);
}

ALWI void eq_binary_tile_init() { emu::Op(emu::Equal).init(); }
ALWI void ne_binary_tile_init() { emu::Op(emu::NotEqual).init(); }
ALWI void lt_binary_tile_init() { emu::Op(emu::Less).init(); }
ALWI void le_binary_tile_init() { emu::Op(emu::LessEqual).init(); }
ALWI void gt_binary_tile_init() { emu::Op(emu::Greater).init(); }
ALWI void ge_binary_tile_init() { emu::Op(emu::GreaterEqual).init(); }

ALWI void eq_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Equal).binary(idst0, idst1, odst);
}

ALWI void ne_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::NotEqual).binary(idst0, idst1, odst);
}

ALWI void lt_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Less).binary(idst0, idst1, odst);
}

ALWI void le_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::LessEqual).binary(idst0, idst1, odst);
}

ALWI void gt_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Greater).binary(idst0, idst1, odst);
}

ALWI void ge_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::GreaterEqual).binary(idst0, idst1, odst);
}

// Earlier forms, which overwrite the first operand.

ALWI void add_binary_tile(uint32_t idst0, uint32_t idst1) { add_binary_tile(idst0, idst1, idst0); }
ALWI void sub_binary_tile(uint32_t idst0, uint32_t idst1) { sub_binary_tile(idst0, idst1, idst0); }
ALWI void mul_binary_tile(uint32_t idst0, uint32_t idst1) { mul_binary_tile(idst0, idst1, idst0); }
ALWI void div_binary_tile(uint32_t idst0, uint32_t idst1) { div_binary_tile(idst0, idst1, idst0); }

}  // namespace ckernel
