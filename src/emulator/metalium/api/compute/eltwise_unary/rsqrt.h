#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

enum class RsqrtMode { Default, Fast };

ALWI void rsqrt_tile_init() { emu::Op(emu::Rsqrt).approximate(APPROX).init(); }

template <RsqrtMode mode = RsqrtMode::Default, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void rsqrt_tile(uint32_t idst) {
    emu::Op(emu::Rsqrt, is_fp32_dest_acc_en).approximate(APPROX).unary(idst);
}

// Earlier forms.

template <bool legacy_compat>
ALWI void rsqrt_tile_init() {
    rsqrt_tile_init();
}

template <bool legacy_compat, bool fast = false>
ALWI void rsqrt_tile(uint32_t idst) {
    rsqrt_tile(idst);
}

}  // namespace ckernel
