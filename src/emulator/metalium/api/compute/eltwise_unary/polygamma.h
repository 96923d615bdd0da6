// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/eltwise_unary/polygamma.h")
#include_next "api/compute/eltwise_unary/polygamma.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>
void polygamma_tile(uint32_t idst, uint32_t n_packed, uint32_t scale_packed);

void polygamma_tile_init();

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
