// Reading this core's slice of a tile row, with the padding of its last tile zeroed. One batch of each operand is in
// flight at a time: more only queues up in the NoC.
#pragma once

#include <cstdint>

#include "ops/device/padding.h"
#include "ops/layernorm/contract.h"

namespace tilefuse::kernel {

using namespace contract::layernorm;

/// A tensor, and the buffer that it is read into.
template <uint32_t Slot, uint32_t Buffer>
struct Operand {
    static constexpr uint32_t kBuffer = Buffer;
    static constexpr uint32_t kTileBytes = get_tile_size(kRow);

    /// To the back of the buffer, from its page `place` on.
    static void start_reading(Span pages, uint32_t place) {
        const auto source = tensor<Slot>();
        const uint32_t address = get_write_ptr(Buffer) + place * kTileBytes;
        for (uint32_t tile = 0; tile < pages.count; ++tile) {
            noc_async_read(source.get_noc_addr(pages.first + tile), address + tile * kTileBytes, kTileBytes);
        }
    }

    /// Of the last of `tiles` at the back of the buffer.
    static void clear_padding(const Work& work, uint32_t tiles) {
        if (work.tail_columns != 0) {
            clear_columns<kTileBytes>(get_write_ptr(Buffer) + (tiles - 1) * kTileBytes, work.tail_columns);
        }
    }
};

using InputAddend = Operand<kInputSlot, kInput>;
using ResidualAddend = Operand<kResidualSlot, kResidual>;

/// Pushes x in one piece, if there is no residual.
inline void read_slice(const Args& args, const Work& work, uint32_t first_page) {
    using Row = Operand<kInputSlot, kRow>;
    cb_reserve_back(kRow, args.slice_pages);
    for_each_chunk({first_page, work.columns.count}, args.batch_tiles, [&](Span pages) {
        Row::start_reading(pages, pages.first - first_page);
        noc_async_read_barrier();
    });
    Row::clear_padding(work, work.columns.count);
    cb_push_back(kRow, args.slice_pages);
}

/// Pushes each batch as it comes.
template <class... Addends>
inline void read_addends(const Args& args, const Work& work, uint32_t first_page) {
    const Span slice{first_page, work.columns.count};
    for_each_chunk(slice, args.batch_tiles, [&](Span pages) {
        const uint32_t whole_blocks = divide_up(pages.count, kBlockTiles) * kBlockTiles;
        (cb_reserve_back(Addends::kBuffer, whole_blocks), ...);
        (Addends::start_reading(pages, 0), ...);
        noc_async_read_barrier();
        if (pages.end() == slice.end()) {
            (Addends::clear_padding(work, pages.count), ...);
        }
        (cb_push_back(Addends::kBuffer, whole_blocks), ...);
    });
}

}  // namespace tilefuse::kernel
