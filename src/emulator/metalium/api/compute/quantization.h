// Declared, but not emulated.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

ALWI void quant_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) { emu::unsupported("quant_tile"); }
ALWI void quant_int8_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) {
    emu::unsupported("quant_int8_tile");
}
ALWI void requant_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) { emu::unsupported("requant_tile"); }
ALWI void requant_int8_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) {
    emu::unsupported("requant_int8_tile");
}
ALWI void requant_int8_in_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) {
    emu::unsupported("requant_int8_in_tile");
}
ALWI void requant_int8_in_int8_out_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) {
    emu::unsupported("requant_int8_in_int8_out_tile");
}
ALWI void dequant_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) { emu::unsupported("dequant_tile"); }
ALWI void dequant_int8_tile(uint32_t /*idst0*/, uint32_t /*idst1*/, uint32_t /*odst*/) {
    emu::unsupported("dequant_int8_tile");
}
ALWI void quant_tile_init(uint32_t /*zero_point*/) { emu::unsupported("quant_tile_init"); }
ALWI void quant_uint8_tile_init(uint32_t /*zero_point*/) { emu::unsupported("quant_uint8_tile_init"); }
ALWI void quant_int8_tile_init(uint32_t /*zero_point*/) { emu::unsupported("quant_int8_tile_init"); }
ALWI void requant_tile_init(uint32_t /*zero_point*/) { emu::unsupported("requant_tile_init"); }
ALWI void requant_uint8_tile_init(uint32_t /*zero_point*/) { emu::unsupported("requant_uint8_tile_init"); }
ALWI void requant_int8_tile_init(uint32_t /*zero_point*/) { emu::unsupported("requant_int8_tile_init"); }
ALWI void requant_int8_in_tile_init(uint32_t /*zero_point*/) { emu::unsupported("requant_int8_in_tile_init"); }
ALWI void requant_int8_in_uint8_out_tile_init(uint32_t /*zero_point*/) {
    emu::unsupported("requant_int8_in_uint8_out_tile_init");
}
ALWI void requant_int8_in_int8_out_tile_init(uint32_t /*zero_point*/) {
    emu::unsupported("requant_int8_in_int8_out_tile_init");
}
ALWI void dequant_tile_init(uint32_t /*zero_point*/) { emu::unsupported("dequant_tile_init"); }
ALWI void dequant_int8_tile_init(uint32_t /*zero_point*/) { emu::unsupported("dequant_int8_tile_init"); }

}  // namespace ckernel
