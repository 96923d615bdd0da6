#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void left_shift_tile_init() { emu::Op(emu::ShiftLeft).init(); }

template <DataFormat data_format>
ALWI void left_shift_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::ShiftLeft).of(data_format).unary(idst, param0);
}

ALWI void right_shift_tile_init() { emu::Op(emu::ShiftRight).init(); }

template <DataFormat data_format>
ALWI void right_shift_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::ShiftRight).of(data_format).unary(idst, param0);
}

// Earlier forms.

ALWI void left_shift_tile(uint32_t idst, uint32_t param0) { left_shift_tile<DataFormat::Int32>(idst, param0); }
ALWI void right_shift_tile(uint32_t idst, uint32_t param0) { right_shift_tile<DataFormat::Int32>(idst, param0); }

}  // namespace ckernel
