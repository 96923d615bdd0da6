#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <DataFormat data_format>
ALWI void mul_int_tile_init() {
    emu::Op(emu::Multiply).init();
}

template <DataFormat data_format>
ALWI void mul_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Multiply).of(data_format).binary(idst0, idst1, odst);
}

// Earlier names. Without a third slot the result replaces the first operand.

ALWI void mul_int32_tile_init() { mul_int_tile_init<DataFormat::Int32>(); }

ALWI void mul_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst = emu::kNone) {
    mul_int_tile<DataFormat::Int32>(idst0, idst1, odst == emu::kNone ? idst0 : odst);
}

ALWI void mul_uint16_tile(uint32_t idst0, uint32_t idst1, uint32_t odst = emu::kNone) {
    mul_int_tile<DataFormat::UInt16>(idst0, idst1, odst == emu::kNone ? idst0 : odst);
}

}  // namespace ckernel
