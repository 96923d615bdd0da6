// Writing a block of tiles from a circular buffer.
#pragma once

#include <cstdint>

#include "ops/device/dataflow.h"

namespace tilefuse::kernel {

/// Takes the next `BlockPages` pages of a buffer and writes the first of them to consecutive `pages` of a tensor. They
/// have landed after a write barrier.
template <uint32_t Buffer, uint32_t BlockPages, class Accessor>
inline void write_block(const Accessor& output, Span pages) {
    constexpr uint32_t kTileBytes = get_tile_size(Buffer);
    cb_wait_front(Buffer, BlockPages);
    const uint32_t address = get_read_ptr(Buffer);
    for (uint32_t tile = 0; tile < pages.count; ++tile) {
        noc_async_write(address + tile * kTileBytes, output.get_noc_addr(pages.first + tile), kTileBytes);
    }
    noc_async_writes_flushed();
    cb_pop_front(Buffer, BlockPages);
}

}  // namespace tilefuse::kernel
