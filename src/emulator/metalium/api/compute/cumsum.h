// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/cumsum.h")
#include_next "api/compute/cumsum.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void cumsum_tile(uint32_t idst, bool first = true);
void cumsum_tile_init();

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
