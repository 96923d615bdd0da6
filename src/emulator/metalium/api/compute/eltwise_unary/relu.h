#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void relu_tile_init() { emu::Op(emu::Max).init(); }
ALWI void relu_tile(uint32_t idst) { emu::Op(emu::Max).unary(idst, 0); }
ALWI void relu_tile_int32(uint32_t idst) { emu::Op(emu::Max).of(DataFormat::Int32).unary(idst, 0); }

ALWI void leaky_relu_tile_init() { emu::Op(emu::LeakyRelu).init(); }
ALWI void leaky_relu_tile(uint32_t idst, uint32_t slope = 0) { emu::Op(emu::LeakyRelu).unary(idst, slope); }

ALWI void relu_min_tile_init() { emu::Op(emu::Max).init(); }
ALWI void relu_min_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Max).unary(idst, param0); }

ALWI void relu_min_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Max).of(DataFormat::Int32).unary(idst, param0);
}

ALWI void relu_min_tile_uint32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Max).of(DataFormat::UInt32).unary(idst, param0);
}

ALWI void relu_min_tile_uint16(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Max).of(DataFormat::UInt16).unary(idst, param0);
}

ALWI void relu_max_tile_init() { emu::Op(emu::Clamp).init(); }
ALWI void relu_max_tile(uint32_t idst, uint32_t param0) { emu::Op(emu::Clamp).unary(idst, 0, param0); }
ALWI void relu_max_tile_init_pack() { emu::Op(emu::Clamp).on_pack_thread().init(); }

ALWI void relu_max_tile_pack(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Clamp).on_pack_thread().unary(idst, 0, param0);
}

ALWI void relu_max_tile_int32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Clamp).of(DataFormat::Int32).unary(idst, 0, param0);
}

ALWI void relu_max_tile_uint32(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Clamp).of(DataFormat::UInt32).unary(idst, 0, param0);
}

ALWI void relu_max_tile_uint16(uint32_t idst, uint32_t param0) {
    emu::Op(emu::Clamp).of(DataFormat::UInt16).unary(idst, 0, param0);
}

}  // namespace ckernel
