#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void hardtanh_tile_init() { emu::Op(emu::Clamp).init(); }

ALWI void hardtanh_tile(uint32_t idst, uint32_t param0, uint32_t param1) {
    emu::Op(emu::Clamp).unary(idst, param0, param1);
}

ALWI void hardtanh_tile_init_pack() { emu::Op(emu::Clamp).on_pack_thread().init(); }

ALWI void hardtanh_tile_pack(uint32_t idst, uint32_t param0, uint32_t param1) {
    emu::Op(emu::Clamp).on_pack_thread().unary(idst, param0, param1);
}

}  // namespace ckernel
