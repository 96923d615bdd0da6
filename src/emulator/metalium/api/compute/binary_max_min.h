#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void binary_max_tile_init() { emu::Op(emu::Max).init(); }

ALWI void binary_max_tile(uint32_t idst0, uint32_t idst1, uint32_t odst,
                          VectorModeArgument vector_mode = VectorMode::RC) {
    emu::Op(emu::Max).faces(vector_mode).binary(idst0, idst1, odst);
}

ALWI void binary_max_int32_tile_init() { emu::Op(emu::Max).init(); }

ALWI void binary_max_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Max).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

ALWI void binary_max_uint32_tile_init() { emu::Op(emu::Max).init(); }

ALWI void binary_max_uint32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Max).of(DataFormat::UInt32).binary(idst0, idst1, odst);
}

ALWI void binary_min_tile_init() { emu::Op(emu::Min).init(); }

ALWI void binary_min_tile(uint32_t idst0, uint32_t idst1, uint32_t odst,
                          VectorModeArgument vector_mode = VectorMode::RC) {
    emu::Op(emu::Min).faces(vector_mode).binary(idst0, idst1, odst);
}

ALWI void binary_min_int32_tile_init() { emu::Op(emu::Min).init(); }

ALWI void binary_min_int32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Min).of(DataFormat::Int32).binary(idst0, idst1, odst);
}

ALWI void binary_min_uint32_tile_init() { emu::Op(emu::Min).init(); }

ALWI void binary_min_uint32_tile(uint32_t idst0, uint32_t idst1, uint32_t odst) {
    emu::Op(emu::Min).of(DataFormat::UInt32).binary(idst0, idst1, odst);
}

}  // namespace ckernel
