// Sums and maxima along the rows of fp32 tiles in DEST, on the SFPU, which keeps all their bits.
#pragma once

#include <cstdint>

#include "api/compute/sfpu_binary_bcast.h"
#include "ops/common/kernels/dest.h"

namespace tilefuse::kernel {

/// Reduces each of `tiles` slots into its first column. The other columns are left with partial results.
template <PoolType Pool>
inline void reduce_rows(uint32_t first_slot, uint32_t tiles) {
    sfpu_reduce_init<Pool, DataFormat::Float32>();
    sfpu_reduce<Pool, DataFormat::Float32, ReduceDim::REDUCE_ROW>(first_slot, /*ct_dim=*/1, /*rt_dim=*/tiles);
}

/// Reduces each of `tiles` slots from `first_slot` on, and leaves the results in every column of the slots from 0 on.
/// The SFPU's column broadcast multiplies the other columns by 0, so it is only safe now, while they are finite.
template <PoolType Pool>
inline void reduce_and_spread_rows(uint32_t first_slot, uint32_t tiles) {
    reduce_rows<Pool>(first_slot, tiles);
    fill_tile_init();
    for (uint32_t slot = 0; slot < tiles; ++slot) {
        fill_tile(slot, 0.0F);
    }
    sfpu_add_bcast_col_init();
    for (uint32_t slot = 0; slot < tiles; ++slot) {
        sfpu_add_bcast_col(slot, first_slot + slot);
    }
}

}  // namespace tilefuse::kernel
