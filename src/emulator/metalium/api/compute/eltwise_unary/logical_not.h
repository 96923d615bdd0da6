#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void logical_not_tile_init() { emu::Op(emu::Equal).init(); }

template <DataFormat DATA_FORMAT>
ALWI void logical_not_tile(uint32_t idst) {
    emu::Op(emu::Equal).of(DATA_FORMAT).unary(idst, 0);
}

}  // namespace ckernel
