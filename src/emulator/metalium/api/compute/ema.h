// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/ema.h")
#include_next "api/compute/ema.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void ema_init(uint32_t alpha, uint32_t beta);
void ema_clear_previous_output();
void ema_tile(uint32_t input_dst_index);

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
