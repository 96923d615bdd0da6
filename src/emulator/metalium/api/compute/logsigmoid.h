// The second operand holds exp(-x).
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void logsigmoid_tile_init() { emu::Op(emu::LogSigmoid).init(); }

ALWI void logsigmoid_tile(uint32_t idst_in0, uint32_t idst_in1, uint32_t idst_out) {
    emu::Op(emu::LogSigmoid).binary(idst_in0, idst_in1, idst_out);
}

}  // namespace ckernel
