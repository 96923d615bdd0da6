// Writing the tiles of a split operand.
#pragma once

#include "ops/device/dataflow.h"
#include "ops/split_operand/contract.h"

namespace tilefuse::kernel {

/// Starts writing the terms of one tile. `page` is the first page of the operand's row plus the tile's column in its
/// part.
template <class Accessor>
inline void write_terms(const Accessor& operand, contract::split::TermColumns columns, uint32_t page,
                        uint32_t high_address, uint32_t low_address, uint32_t tile_bytes) {
    constexpr uint32_t kAbsent = contract::split::TermColumns::kAbsent;
    noc_async_write(high_address, operand.get_noc_addr(page + columns.high), tile_bytes);
    if (columns.second_high != kAbsent) {
        noc_async_write(high_address, operand.get_noc_addr(page + columns.second_high), tile_bytes);
    }
    if (columns.low != kAbsent) {
        noc_async_write(low_address, operand.get_noc_addr(page + columns.low), tile_bytes);
    }
}

/// Makes the bf16 tile that ends each row of a hilo operand, with ones in its first three columns. It holds a read
/// barrier.
inline void make_bias_columns(uint32_t tile_address) {
    constexpr uint32_t kOne = 0x3F80;
    start_clearing(tile_address, kTileElements * sizeof(uint16_t));
    noc_async_read_barrier();
    for (uint32_t row = 0; row < kTileSide; ++row) {
        volatile tt_l1_ptr uint32_t* pairs = l1_pointer(tile_address + tile_element_index(row, 0) * sizeof(uint16_t));
        pairs[0] = kOne << 16 | kOne;
        pairs[1] = kOne;
    }
    await_stores(tile_address);
}

}  // namespace tilefuse::kernel
