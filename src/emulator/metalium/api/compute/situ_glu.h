// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/situ_glu.h")
#include_next "api/compute/situ_glu.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void situ_glu_tile(uint32_t idst0, uint32_t idst1, uint32_t odst, VectorMode vector_mode = VectorMode::RC);
void situ_glu_tile_init();

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
