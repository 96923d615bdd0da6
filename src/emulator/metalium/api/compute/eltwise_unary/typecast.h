// The template arguments are values of DataFormat.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <uint32_t IN_DTYPE, uint32_t OUT_DTYPE>
ALWI void typecast_tile_init() {
    emu::Op(emu::Typecast).init();
}

template <uint32_t IN_DTYPE, uint32_t OUT_DTYPE, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void typecast_tile(uint32_t idst) {
    if (DataFormat(IN_DTYPE) == DataFormat::Int8 || DataFormat(OUT_DTYPE) == DataFormat::Int8) {
        emu::unsupported("typecast_tile of Int8");
    }
    emu::Op(emu::Typecast, is_fp32_dest_acc_en).unary(idst, IN_DTYPE, OUT_DTYPE, is_fp32_dest_acc_en);
}

// The earlier form.
ALWI void typecast_tile_init() { emu::Op(emu::Typecast).init(); }

}  // namespace ckernel
