// Arithmetic in DEST with the first column, row or element of another slot.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <BroadcastType Dim>
ALWI void sfpu_bcast_init() {
    emu::Op(emu::Add).along(emu::axis_of(Dim)).init();
}

template <BroadcastType Dim, EltwiseBinaryType Op, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_bcast(uint32_t dst_data_idx, uint32_t dst_bcast_idx) {
    constexpr emu::Sfpu sum = Op == ELWADD ? emu::Add : emu::Subtract;
    emu::Op(Op == ELWMUL ? emu::Multiply : sum)
        .along(emu::axis_of(Dim))
        .binary(dst_data_idx, dst_bcast_idx, dst_data_idx);
}

ALWI void sfpu_bcast_col_init() { sfpu_bcast_init<BroadcastType::COL>(); }
ALWI void sfpu_add_bcast_col_init() { sfpu_bcast_col_init(); }
ALWI void sfpu_sub_bcast_col_init() { sfpu_bcast_col_init(); }
ALWI void sfpu_mul_bcast_col_init() { sfpu_bcast_col_init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_add_bcast_col(uint32_t dst_data_idx, uint32_t dst_col_vec_idx) {
    sfpu_bcast<BroadcastType::COL, ELWADD>(dst_data_idx, dst_col_vec_idx);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_sub_bcast_col(uint32_t dst_data_idx, uint32_t dst_col_vec_idx) {
    sfpu_bcast<BroadcastType::COL, ELWSUB>(dst_data_idx, dst_col_vec_idx);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_mul_bcast_col(uint32_t dst_data_idx, uint32_t dst_col_vec_idx) {
    sfpu_bcast<BroadcastType::COL, ELWMUL>(dst_data_idx, dst_col_vec_idx);
}

ALWI void sfpu_bcast_row_init() { sfpu_bcast_init<BroadcastType::ROW>(); }
ALWI void sfpu_add_bcast_row_init() { sfpu_bcast_row_init(); }
ALWI void sfpu_sub_bcast_row_init() { sfpu_bcast_row_init(); }
ALWI void sfpu_mul_bcast_row_init() { sfpu_bcast_row_init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_add_bcast_row(uint32_t dst_data_idx, uint32_t dst_row_vec_idx) {
    sfpu_bcast<BroadcastType::ROW, ELWADD>(dst_data_idx, dst_row_vec_idx);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_sub_bcast_row(uint32_t dst_data_idx, uint32_t dst_row_vec_idx) {
    sfpu_bcast<BroadcastType::ROW, ELWSUB>(dst_data_idx, dst_row_vec_idx);
}

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void sfpu_mul_bcast_row(uint32_t dst_data_idx, uint32_t dst_row_vec_idx) {
    sfpu_bcast<BroadcastType::ROW, ELWMUL>(dst_data_idx, dst_row_vec_idx);
}

ALWI void sfpu_normalize_bcast_col(uint32_t dst_data_idx, uint32_t dst_mean_col_idx, uint32_t dst_inv_std_col_idx) {
    emu::Op(emu::Normalize)
        .along(emu::Axis::Column)
        .ternary(dst_data_idx, dst_mean_col_idx, dst_inv_std_col_idx, dst_data_idx);
}

ALWI void sfpu_normalize_bcast_col_two_tiles(uint32_t dst_data_idx, uint32_t dst_second_data_idx,
                                             uint32_t dst_mean_col_idx, uint32_t dst_inv_std_col_idx) {
    sfpu_normalize_bcast_col(dst_data_idx, dst_mean_col_idx, dst_inv_std_col_idx);
    sfpu_normalize_bcast_col(dst_second_data_idx, dst_mean_col_idx, dst_inv_std_col_idx);
}

ALWI void sfpu_residual_normalize_bcast_col(uint32_t dst_data_idx, uint32_t dst_residual_idx, uint32_t dst_mean_col_idx,
                                            uint32_t dst_inv_std_col_idx) {
    emu::Op(emu::Add).binary(dst_data_idx, dst_residual_idx, dst_data_idx);
    sfpu_normalize_bcast_col(dst_data_idx, dst_mean_col_idx, dst_inv_std_col_idx);
}

ALWI void sfpu_normalize_bcast_scalar_init() { emu::Op(emu::Normalize).along(emu::Axis::Scalar).init(); }

ALWI void sfpu_normalize_bcast_scalar(uint32_t dst_data_idx, uint32_t dst_mean_scalar_idx,
                                      uint32_t dst_inv_std_scalar_idx) {
    emu::Op(emu::Normalize)
        .along(emu::Axis::Scalar)
        .ternary(dst_data_idx, dst_mean_scalar_idx, dst_inv_std_scalar_idx, dst_data_idx);
}

}  // namespace ckernel
