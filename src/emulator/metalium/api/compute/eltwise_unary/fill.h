#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void fill_tile_init() { emu::Op(emu::Fill).init(); }
ALWI void fill_tile_bitcast(uint32_t idst, uint32_t param0) { emu::Op(emu::Fill).nullary(idst, param0); }
ALWI void fill_tile(uint32_t idst, float param0) { fill_tile_bitcast(idst, __builtin_bit_cast(uint32_t, param0)); }

template <DataFormat DATA_FORMAT>
ALWI void fill_tile_int(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Fill).of(DATA_FORMAT).nullary(idst, param0);
}

}  // namespace ckernel
