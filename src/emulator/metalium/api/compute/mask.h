// As upstream's, these take the mask from the slot after the data, whichever slot is named.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void mask_tile_init() { emu::Op(emu::Mask).init(); }

ALWI void mask_tile(uint32_t idst_data, uint32_t /*idst2_mask*/, DataFormat data_format = DataFormat::Float16_b) {
    if (data_format == DataFormat::Float16_b || data_format == DataFormat::Float16 ||
        data_format == DataFormat::Int32) {
        emu::Op(emu::Mask).binary(idst_data, idst_data + 1, idst_data, 0);
    }
}

ALWI void mask_posinf_tile(uint32_t idst_data, uint32_t /*idst2_mask*/) {
    emu::Op(emu::Mask).binary(idst_data, idst_data + 1, idst_data, emu::kFloatInfinity);
}

}  // namespace ckernel
