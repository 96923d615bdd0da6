// Reads single rows of a packed tensor into rows of tiles in L1. See contract.h.
#pragma once

#include "ops/device/read_rows.h"
#include "ops/pack_rows/contract.h"

namespace tilefuse::kernel {

/// As `start_reading_rows`, with pages and offsets as if the packed tensor were tiled. A row must lie within one group.
/// Its tiles here are `TileStride` bytes apart.
template <uint32_t TileBytes, uint32_t TileStride, class Accessor, class Rows>
inline void start_reading_packed_rows(const Accessor& source, uint32_t faces, uint32_t spare,
                                      const Rows& for_each_row) {
    using Layout = TileLayout<TileBytes>;
    using contract::packing::kPackedTiles;
    constexpr uint32_t kTileRowBytes = TileBytes / kTileSide;
    const uint32_t bytes = divide_up(faces, 2) * kTileRowBytes;
    uint32_t next = spare;
    for_each_row([&](uint32_t page, uint32_t from, uint32_t /*to*/) {
        const uint32_t row = from / Layout::kFaceRowBytes - (from < TileBytes / 2 ? 0 : kFaceSide);
        const uint32_t offset = (row * kPackedTiles + page % kPackedTiles) * kTileRowBytes;
        noc_async_read(source.get_noc_addr(page - page % kPackedTiles + offset / TileBytes, offset % TileBytes), next,
                       bytes);
        next += bytes;
    });
    noc_async_read_barrier();
    noc_async_read_one_packet_set_state(get_noc_addr(spare), Layout::kFaceRowBytes);
    next = spare;
    for_each_row([&](uint32_t /*page*/, uint32_t /*from*/, uint32_t to) {
#pragma GCC unroll 8
        for (uint32_t face = 0; face < 2 * kPackedTiles; ++face) {
            if (face == 0 || face < faces) {
                noc_async_read_one_packet_with_state(next + face * Layout::kFaceRowBytes,
                                                     to + face / 2 * TileStride + face % 2 * Layout::kFaceBytes);
            }
        }
        next += bytes;
    });
}

}  // namespace tilefuse::kernel
