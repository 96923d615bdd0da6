#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void bitwise_and_tile_init() { emu::Op(emu::And).init(); }
ALWI void bitwise_or_tile_init() { emu::Op(emu::Or).init(); }
ALWI void bitwise_xor_tile_init() { emu::Op(emu::Xor).init(); }

template <DataFormat data_format>
ALWI void bitwise_and_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::And).of(data_format).unary(idst, param0);
}

template <DataFormat data_format>
ALWI void bitwise_or_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Or).of(data_format).unary(idst, param0);
}

template <DataFormat data_format>
ALWI void bitwise_xor_tile(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Xor).of(data_format).unary(idst, param0);
}

// Earlier forms.

ALWI void bitwise_and_tile(uint32_t idst, uint32_t param0) { bitwise_and_tile<DataFormat::Int32>(idst, param0); }
ALWI void bitwise_or_tile(uint32_t idst, uint32_t param0) { bitwise_or_tile<DataFormat::Int32>(idst, param0); }
ALWI void bitwise_xor_tile(uint32_t idst, uint32_t param0) { bitwise_xor_tile<DataFormat::Int32>(idst, param0); }

}  // namespace ckernel
