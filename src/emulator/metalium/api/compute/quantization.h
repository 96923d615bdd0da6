// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/quantization.h")
#include_next "api/compute/quantization.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void quant_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void quant_int8_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void requant_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void requant_int8_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void requant_int8_in_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void requant_int8_in_int8_out_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void dequant_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void dequant_int8_tile(uint32_t idst0, uint32_t idst1, uint32_t odst);
void quant_tile_init(uint32_t zero_point);
void quant_uint8_tile_init(uint32_t zero_point);
void quant_int8_tile_init(uint32_t zero_point);
void requant_tile_init(uint32_t zero_point);
void requant_uint8_tile_init(uint32_t zero_point);
void requant_int8_tile_init(uint32_t zero_point);
void requant_int8_in_tile_init(uint32_t zero_point);
void requant_int8_in_uint8_out_tile_init(uint32_t zero_point);
void requant_int8_in_int8_out_tile_init(uint32_t zero_point);
void dequant_tile_init(uint32_t zero_point);
void dequant_int8_tile_init(uint32_t zero_point);

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
