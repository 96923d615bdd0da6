// The init takes the divisor and its reciprocal.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void remainder_tile_init(uint32_t param0, uint32_t /*param1*/) {
    emu::sfpu_constant = param0;
    emu::Op(emu::Remainder).init();
}

ALWI void remainder_tile(uint32_t idst) { emu::Op(emu::Remainder).unary(idst, emu::sfpu_constant); }

ALWI void remainder_tile_uint32_init() { emu::Op(emu::Remainder).init(); }

ALWI void remainder_tile_uint32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Remainder).of(DataFormat::UInt32).unary(idst, param0);
}

/// The earlier form.
ALWI void remainder_tile(uint32_t idst, uint32_t /*param0*/, uint32_t /*param1*/) { remainder_tile(idst); }

}  // namespace ckernel
