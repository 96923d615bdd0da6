#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void fmod_int32_tile_init() { emu::Op(emu::Fmod).init(); }

ALWI void fmod_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Fmod).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

ALWI void fmod_binary_tile_init() { emu::Op(emu::Fmod).init(); }

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void fmod_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Fmod, is_fp32_dest_acc_en).binary(idst0, idst1, odst);
}

}  // namespace ckernel
