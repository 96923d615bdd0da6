// Upstream's own header serves, if the kernel calls any of these: see `needs_sfpi` in internal/compute/sfpu_op.h.
#pragma once

#include "api/compute/common_globals.h"

#if defined(TILEFUSE_SFPI) && __has_include_next("api/compute/eltwise_unary/sfpu_int_sum.h")
#include_next "api/compute/eltwise_unary/sfpu_int_sum.h"
#else
namespace ckernel {
inline namespace needs_sfpi {

void sfpu_sum_int_init();
void sfpu_sum_int_col(uint32_t idst);
void sfpu_sum_int_row(uint32_t idst);
void sfpu_add_int(uint32_t idst, uint32_t dst_offset = 2, int32_t iterations = 8);

}  // namespace needs_sfpi
}  // namespace ckernel
#endif
