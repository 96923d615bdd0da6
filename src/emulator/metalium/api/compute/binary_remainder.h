#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void remainder_int32_tile_init() { emu::Op(emu::Remainder).init(); }

ALWI void remainder_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Remainder).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

ALWI void remainder_uint32_tile_init() { emu::Op(emu::Remainder).init(); }

ALWI void remainder_uint32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Remainder).of(DataFormat::UInt32).binary(idst0, idst1, odst);
}

ALWI void remainder_binary_tile_init() { emu::Op(emu::Remainder).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void remainder_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Remainder, is_fp32_dest_acc_en).binary(idst0, idst1, odst);
}

}  // namespace ckernel
