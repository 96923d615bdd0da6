#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void sub_int_tile_init() { emu::Op(emu::Subtract).init(); }

template <DataFormat data_format>
ALWI void sub_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Subtract).of(data_format).binary(idst0, idst1, odst);
}

ALWI void rsub_int_tile_init() { emu::Op(emu::ReverseSubtract).init(); }

template <DataFormat data_format>
ALWI void rsub_int_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::ReverseSubtract).of(data_format).binary(idst0, idst1, odst);
}

// Earlier names. Without a third slot the result replaces the first operand.

ALWI void sub_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst = emu::kNone) {
    sub_int_tile<DataFormat::Int32>(idst0, idst1, odst == emu::kNone ? idst0 : odst);
}

ALWI void sub_uint16_tile(uint32_t idst0, uint32_t idst1, uint32_t odst = emu::kNone) {
    sub_int_tile<DataFormat::UInt16>(idst0, idst1, odst == emu::kNone ? idst0 : odst);
}

}  // namespace ckernel
