#pragma once

#include <cstdint>

#include "abi/trap_call.h"
#include "internal/risc_attribs.h"
#include "tt-metalium/circular_buffer_constants.h"

using LocalCBInterface = tilefuse::abi::BufferInterface;

/// Shifts the sizes and pointers of a LocalCBInterface to bytes.
#ifdef COMPILE_FOR_TRISC
inline constexpr std::uint32_t cb_addr_shift = CIRCULAR_BUFFER_COMPUTE_ADDR_SHIFT;
#else
inline constexpr std::uint32_t cb_addr_shift = 0;
#endif

TILEFUSE_API LocalCBInterface& get_local_cb_interface(std::uint32_t cb_id) {
    return tilefuse::abi::firmware().buffers[cb_id];
}

TILEFUSE_API bool cb_access_within_bounds(std::uint32_t cb_id, std::uint32_t start_tile_index,
                                          std::uint32_t num_tiles) {
    const LocalCBInterface& buffer = get_local_cb_interface(cb_id);
    return (start_tile_index + num_tiles) * buffer.fifo_page_size <= buffer.fifo_limit - buffer.fifo_rd_ptr;
}
