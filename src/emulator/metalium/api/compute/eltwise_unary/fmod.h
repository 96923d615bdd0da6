// The init takes the divisor and its reciprocal.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void fmod_tile_init(uint32_t param0, uint32_t /*param1*/) {
    emu::sfpu_constant = param0;
    emu::Op(emu::Fmod).init();
}

ALWI void fmod_tile(uint32_t idst) { emu::Op(emu::Fmod).unary(idst, emu::sfpu_constant); }

/// The earlier form.
ALWI void fmod_tile(uint32_t idst, uint32_t /*param0*/, uint32_t /*param1*/) { fmod_tile(idst); }

}  // namespace ckernel
