// The sum of the products of tiles, in the first element of slot 0. The products take a slot each, and the scaler
// counts twice. The packer writes zeros outside that element, until the uninit.
#pragma once

#include "api/compute/eltwise_binary.h"

namespace ckernel {

template <MathFidelity mul_fidelity>
ALWI void mul_reduce_scalar_init_fidelity(uint32_t /*icb0*/, uint32_t /*icb1*/) {
    emu::init_matrix(emu::elementwise_mode<ELWMUL>(), 0, false, mul_fidelity);
}

ALWI void mul_reduce_scalar_init(uint32_t icb0, uint32_t icb1) {
    mul_reduce_scalar_init_fidelity<MATH_FIDELITY>(icb0, icb1);
}

template <MathFidelity mul_fidelity, MathFidelity reduce_fidelity, bool accumulate_in_one_tile = false,
          PoolType reduce_type = PoolType::SUM, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void mul_reduce_scalar_tile_fidelity(uint32_t icb0, uint32_t icb1, uint32_t /*ocb*/, uint32_t num_tiles,
                                          float scaler = 1.0F) {
    for (uint32_t tile = 0; tile < num_tiles; ++tile) {
        mul_tiles(icb0, icb1, tile, tile, accumulate_in_one_tile ? 0 : tile);
    }
    emu::init_matrix({.operation = emu::Matrix::Sum, .axis = emu::Axis::Scalar, .reuse = emu::Reuse::SrcA}, 0, false,
                     reduce_fidelity);
    emu::call<emu::Compute::SumDest>(accumulate_in_one_tile ? 1 : num_tiles, unpack_tile_r_dim[icb0],
                                     __builtin_bit_cast(emu::Word, scaler));
    emu::call<emu::Compute::SetEdgeMask>(emu::Axis::Scalar, true);
}

template <PoolType reduce_type = PoolType::SUM, bool is_fp32_dest_acc_en = DST_ACCUM_MODE,
          bool accumulate_in_one_tile = false>
ALWI void mul_reduce_scalar_tile(uint32_t icb0, uint32_t icb1, uint32_t ocb, uint32_t num_tiles, float scaler = 1.0F) {
    mul_reduce_scalar_tile_fidelity<MATH_FIDELITY, MATH_FIDELITY, accumulate_in_one_tile>(icb0, icb1, ocb, num_tiles,
                                                                                          scaler);
}

ALWI void mul_reduce_scalar_uninit() { llk_pack_reduce_mask_clear(); }

/// The earlier form.
template <PoolType reduce_type = PoolType::SUM>
ALWI void mul_reduce_scalar_tile(uint32_t icb0, uint32_t icb1, uint32_t num_tiles, std::floating_point auto scaler) {
    mul_reduce_scalar_tile(icb0, icb1, 0, num_tiles, scaler);
}

}  // namespace ckernel
