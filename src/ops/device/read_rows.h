// Reads single rows of a tiled tensor into rows of tiles in L1, without the rest of their tiles.
#pragma once

#include <cstdint>

#include "ops/device/padding.h"
#include "ops/device/row_span.h"

namespace tilefuse::kernel {

/// Of a row in the left faces of a tile.
template <uint32_t TileBytes>
constexpr uint32_t offset_of_row(uint32_t row) {
    return (row + (row & kFaceSide)) * TileLayout<TileBytes>::kFaceRowBytes;
}

/// Of the faces along a row of tiles.
template <uint32_t TileBytes>
constexpr uint32_t offset_of_face(uint32_t face) {
    return face / 2 * TileBytes + face % 2 * TileLayout<TileBytes>::kFaceBytes;
}

/// `for_each_row(visit)` calls `visit(page, from, to)` for each row: its first page, its offset in that, and its
/// address in its first tile here. The rows are `faces` wide, and are there after a read barrier. They land after all
/// earlier reads.
///
/// DRAM takes about as long for a face as for one of its rows. So a tile's row comes in one read, with all that lies
/// between its two halves, and stops over in `spare`. That has `contract::row_span_bytes` for each row and tile.
template <uint32_t TileBytes, class Accessor, class Rows>
inline void start_reading_rows(const Accessor& source, uint32_t faces, uint32_t spare, const Rows& for_each_row) {
    using Layout = TileLayout<TileBytes>;
    constexpr uint32_t kSpanBytes = contract::row_span_bytes(TileBytes);
    // A read from DRAM must land at the same place within 64 bytes.
    constexpr uint32_t kAlignment = 64;
    uint32_t next = spare;
    for_each_row([&](uint32_t page, uint32_t from, uint32_t /*to*/) {
        for (uint32_t face = 0; face < faces; face += 2, ++page, next += kSpanBytes) {
            noc_async_read(source.get_noc_addr(page, from), next + from % kAlignment,
                           Layout::kFaceRowBytes + (face + 1 < faces ? Layout::kFaceBytes : 0));
        }
    });
    noc_async_read_barrier();
    noc_async_read_one_packet_set_state(get_noc_addr(spare), Layout::kFaceRowBytes);
    next = spare;
    for_each_row([&](uint32_t /*page*/, uint32_t from, uint32_t to) {
        for (uint32_t face = 0; face < faces; face += 2, to += TileBytes, next += kSpanBytes) {
            const uint32_t landed = next + from % kAlignment;
            noc_async_read_one_packet_with_state(landed, to);
            if (face + 1 < faces) {
                noc_async_read_one_packet_with_state(landed + Layout::kFaceBytes, to + Layout::kFaceBytes);
            }
        }
    });
}

}  // namespace tilefuse::kernel
