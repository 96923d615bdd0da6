// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/eltwise_unary/lgamma.h")
#include_next "api/compute/eltwise_unary/lgamma.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void lgamma_stirling_tile(uint32_t idst);

void lgamma_stirling_tile_init();
void lgamma_stirling_float_tile(uint32_t idst0, uint32_t idst1, uint32_t idst2);
void lgamma_stirling_float_tile_init();

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void lgamma_adjusted_tile(uint32_t idst0, uint32_t idst1, uint32_t idst2, uint32_t idst3);

void lgamma_adjusted_tile_init();

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
