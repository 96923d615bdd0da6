#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void binary_bitwise_tile_init() { emu::Op(emu::And).init(); }

template <DataFormat data_format>
ALWI void bitwise_and_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::And).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void bitwise_or_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Or).of(data_format).binary(idst0, idst1, odst);
}

template <DataFormat data_format>
ALWI void bitwise_xor_binary_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Xor).of(data_format).binary(idst0, idst1, odst);
}

}  // namespace ckernel
