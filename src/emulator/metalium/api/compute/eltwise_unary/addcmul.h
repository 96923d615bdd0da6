#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void addcmul_tile_init() { emu::Op(emu::AddProduct).init(); }

template <DataFormat data_format, bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
ALWI void addcmul_tile(uint32_t idst0, uint32_t idst1, uint32_t idst2, uint32_t odst, uint32_t value) {
    emu::Op(emu::AddProduct, is_fp32_dest_acc_en).ternary(idst0, idst1, idst2, odst, value);
}

}  // namespace ckernel
