#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <bool fast_and_approx = true>
ALWI void erf_tile_init() {
    emu::Op(emu::Erf).approximate(fast_and_approx).init();
}

template <bool fast_and_approx = true>
ALWI void erf_tile(uint32_t idst) {
    emu::Op(emu::Erf).approximate(fast_and_approx).unary(idst);
}

ALWI void erfc_tile_init() { emu::Op(emu::Erfc).init(); }
ALWI void erfc_tile(uint32_t idst) { emu::Op(emu::Erfc).unary(idst); }

// Earlier forms.

template <bool fast_and_approx>
ALWI void erfc_tile_init() {
    erfc_tile_init();
}

template <bool fast_and_approx>
ALWI void erfc_tile(uint32_t idst) {
    erfc_tile(idst);
}

}  // namespace ckernel
