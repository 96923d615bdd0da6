// Which elements drop out follows from the seed, but is not the chip's choice.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void dropout_kernel_init(uint32_t seed = 0) {
    emu::random_state = seed;
    emu::Op(emu::Dropout).init();
}

ALWI void dropout_tile(uint32_t idst, uint32_t probability, uint32_t scale_factor) {
    emu::Op(emu::Dropout).unary(idst, emu::next_random_word(), probability, scale_factor);
}

}  // namespace ckernel
