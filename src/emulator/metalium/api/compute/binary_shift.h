#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void binary_shift_tile_init() { emu::Op(emu::ShiftLeft).init(); }

template <DataFormat data_format>
ALWI void binary_left_shift_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ShiftLeft).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void binary_right_shift_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ShiftRight).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void binary_logical_right_shift_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ShiftRight).of(DataFormat::UInt32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
