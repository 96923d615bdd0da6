// A reduction's init also makes the packer write zeros outside the result, until `reduce_uninit`.
#pragma once

#include "api/compute/common.h"

// From 0.74 on, upstream sums rows with the data in SrcB and the scaler in SrcA. Before, it was the other way round,
// and the running sum was cut to SrcA's format after each tile, unless the third template argument said to keep it in
// fp32.
#if defined(TILEFUSE_EARLIER_API) || TILEFUSE_TTNN_RELEASE < 74
#define TILEFUSE_SUM emu::Matrix::PooledSum
#define TILEFUSE_SUM_IN_FP32 false
#else
#define TILEFUSE_SUM emu::Matrix::Sum
#define TILEFUSE_SUM_IN_FP32 DST_ACCUM_MODE
#endif

// Earlier kernels name their reduction in two macros, ahead of this header.
#if defined(REDUCE_OP) && defined(REDUCE_DIM)
#define TILEFUSE_REDUCTION PoolType reduce_type = REDUCE_OP, ReduceDim reduce_dim = REDUCE_DIM
#else
#define TILEFUSE_REDUCTION PoolType reduce_type = PoolType::SUM, ReduceDim reduce_dim = ReduceDim::REDUCE_ROW
#endif

namespace ckernel {

template <TILEFUSE_REDUCTION, bool is_fp32_dest_acc_en = TILEFUSE_SUM_IN_FP32>
ALWI void reduce_init(uint32_t /*icb*/, uint32_t /*icb_scaler*/, uint32_t /*ocb*/,
                      uint32_t /*call_line*/ = __builtin_LINE()) {
    emu::init_matrix(emu::reduce_mode<reduce_type, reduce_dim>(TILEFUSE_SUM), 0,
                     TILEFUSE_SUM == emu::Matrix::PooledSum && is_fp32_dest_acc_en);
    emu::call<emu::Compute::SetEdgeMask>(emu::axis_of(reduce_dim), true);
}

ALWI void reduce_uninit(uint32_t /*icb*/ = 0) { llk_pack_reduce_mask_clear(); }

/// As earlier releases spell it.
template <bool enforce_fp32_accumulation>
ALWI void reduce_uninit(uint32_t icb = 0) {
    reduce_uninit(icb);
}

template <TILEFUSE_REDUCTION, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void reduce_tile(uint32_t icb, uint32_t icb_scaler, uint32_t itile, uint32_t itile_scaler, uint32_t idst) {
    emu::call<emu::Compute::Reduce>(emu::word_of(emu::reduce_mode<reduce_type, reduce_dim>()), icb, icb_scaler, itile,
                                    itile_scaler, idst);
}

template <PoolType reduce_type, ReduceDim reduce_dim, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void reduce_block(uint32_t icb, uint32_t icb_scaler, uint32_t start_itile, uint32_t itile_scaler,
                       uint32_t start_idst, uint32_t ntiles) {
    for (uint32_t tile = 0; tile < ntiles; ++tile) {
        reduce_tile<reduce_type, reduce_dim>(icb, icb_scaler, start_itile + tile, itile_scaler, start_idst + tile);
    }
}

template <TILEFUSE_REDUCTION, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void reduce_tile_math(uint32_t /*idst*/, uint32_t /*num_faces*/ = 4) {
    emu::unsupported("reduce_tile_math");
}

// Earlier names.

template <bool at_start, TILEFUSE_REDUCTION>
ALWI void reduce_init_delta(uint32_t /*icb*/, uint32_t /*icb_scaler*/, uint32_t /*ocb*/) {
    emu::init_matrix(emu::reduce_mode<reduce_type, reduce_dim>(emu::Matrix::PooledSum));
    emu::call<emu::Compute::SetEdgeMask>(emu::axis_of(reduce_dim), true);
}

template <bool at_start, TILEFUSE_REDUCTION>
ALWI void reduce_init(uint32_t icb, uint32_t icb_scaler, uint32_t ocb) {
    compute_kernel_hw_startup(icb, icb_scaler, ocb);
    reduce_init_delta<at_start, reduce_type, reduce_dim>(icb, icb_scaler, ocb);
}

template <ReduceDim reduce_dim = ReduceDim::REDUCE_ROW>
ALWI void reduce_revert_delta(uint32_t /*ocb*/) {
    reduce_uninit();
}

}  // namespace ckernel
