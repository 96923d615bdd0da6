// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/reshuffle.h")
#include_next "api/compute/reshuffle.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void reshuffle_rows_tile(uint32_t idst, uint32_t idx_addr);
void reshuffle_rows_tile_init();

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
