// Reads single rows of a tiled tensor into rows of tiles in L1, without the rest of their tiles.
#pragma once

#include <cstdint>

#include "ops/device/padding.h"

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
/// address in the tiles at `tiles`. The rows are `faces` wide, and are there after a read barrier.
///
/// A read from DRAM must land at the same place within 64 bytes. Rows of bf16 for which that is the wrong one stop over
/// in `spare`, which is as large as those tiles.
template <uint32_t TileBytes, class Accessor, class Rows>
inline void start_reading_rows(const Accessor& source, uint32_t faces, uint32_t tiles, uint32_t spare,
                               const Rows& for_each_row) {
    using Layout = TileLayout<TileBytes>;
    constexpr uint32_t kAlignment = 64;
    const auto landing_of = [=](uint32_t from, uint32_t to) {
        return (from - to) % kAlignment == 0 ? to : spare + ((to - tiles) ^ Layout::kFaceRowBytes);
    };
    for_each_row([&](uint32_t page, uint32_t from, uint32_t to) {
        uint32_t landing = landing_of(from, to);
        for (uint32_t face = 0; face < faces; face += 2, ++page, landing += TileBytes) {
            const uint64_t origin = source.get_noc_addr(page, from);
            noc_async_read(origin, landing, Layout::kFaceRowBytes);
            if (face + 1 < faces) {
                noc_async_read(origin + Layout::kFaceBytes, landing + Layout::kFaceBytes, Layout::kFaceRowBytes);
            }
        }
    });
    if constexpr (Layout::kFaceRowBytes < kAlignment) {
        noc_async_read_barrier();
        noc_async_read_one_packet_set_state(get_noc_addr(spare), Layout::kFaceRowBytes);
        for_each_row([&](uint32_t /*page*/, uint32_t from, uint32_t to) {
            const uint32_t landing = landing_of(from, to);
            for (uint32_t face = 0; landing != to && face < faces; ++face) {
                const uint32_t offset = offset_of_face<TileBytes>(face);
                noc_async_read_one_packet_with_state(landing + offset, to + offset);
            }
        });
    }
}

}  // namespace tilefuse::kernel
