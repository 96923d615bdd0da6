#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool is_32bit = false, bool transpose_of_faces = true>
ALWI void transpose_dest_init(uint32_t /*operand*/ = 0) {
    emu::init_matrix({emu::Matrix::TransposeDest});
}

template <bool is_32bit = false, bool transpose_of_faces = true>
ALWI void transpose_dest(uint32_t idst) {
    const emu::MatrixMode mode{.operation = emu::Matrix::TransposeDest,
                               .transposition = emu::transposition_of(transpose_of_faces, true)};
    emu::call<emu::Compute::TransposeDest>(emu::word_of(mode), idst);
}

}  // namespace ckernel
