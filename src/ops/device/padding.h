// Overwrites the padding of tiles in L1, which may hold anything. A format is known by the size of its tile.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ops/device/dataflow.h"

namespace tilefuse::kernel {

/// How a tile of fp32, bf16 or Bfp8_b lies in L1.
template <uint32_t TileBytes>
struct TileLayout {
    static constexpr uint32_t kElementBytes = TileBytes / kTileElements;
    /// Bfp8_b opens with an exponent for each row of each face.
    static constexpr uint32_t kExponentBytes = TileBytes % kTileElements;
    static constexpr uint32_t kFaceRowBytes = kFaceSide * kElementBytes;
    static constexpr uint32_t kFaceBytes = kFaceElements * kElementBytes;

    using Element =
        std::conditional_t<kElementBytes == 4, uint32_t, std::conditional_t<kElementBytes == 2, uint16_t, uint8_t>>;

    static constexpr uint32_t offset_of(uint32_t row, uint32_t column) {
        return kExponentBytes + tile_element_index(row, column) * kElementBytes;
    }
    static constexpr uint32_t exponent_offset_of(uint32_t row, uint32_t column) {
        return tile_element_index(row, column) / kFaceSide;
    }
    /// An fp32 bit pattern in this format, which is fp32 or bf16.
    static constexpr Element element_of(uint32_t bits) { return bits >> (32 - 8 * kElementBytes); }
};

/// A whole tile, data and all.
template <uint32_t TileBytes>
inline void fill_with_ones(uint32_t tile_address) {
    using Layout = TileLayout<TileBytes>;
    constexpr uint32_t kExponents = 0x7F7F7F7F;
    constexpr uint32_t kElements = Layout::kElementBytes == 4   ? 0x3F800000
                                   : Layout::kElementBytes == 2 ? 0x3F803F80
                                                                : 0x40404040;
    fill_words(tile_address, Layout::kExponentBytes, kExponents);
    fill_words(tile_address + Layout::kExponentBytes, TileBytes - Layout::kExponentBytes, kElements);
}

/// Zeroes the columns from `first_column` on.
template <uint32_t TileBytes>
inline void clear_columns(uint32_t tile_address, uint32_t first_column) {
    using Layout = TileLayout<TileBytes>;
    fill_columns<typename Layout::Element>(tile_address + Layout::kExponentBytes, first_column, 0);
}

/// The same for a format that is known only at run time.
inline void clear_columns(uint32_t tile_address, uint32_t tile_bytes, uint32_t first_column) {
    constexpr uint32_t kFp32Bytes = 4 * kTileElements;
    constexpr uint32_t kBf16Bytes = 2 * kTileElements;
    if (tile_bytes == kFp32Bytes) {
        clear_columns<kFp32Bytes>(tile_address, first_column);
    } else if (tile_bytes == kBf16Bytes) {
        clear_columns<kBf16Bytes>(tile_address, first_column);
    } else {
        clear_columns<kTileElements + kTileElements / kFaceSide>(tile_address, first_column);
    }
}

/// Starts to zero the rows from `first_row` on. They are zero after a read barrier.
template <uint32_t TileBytes>
inline void start_clearing_rows(uint32_t tile_address, uint32_t first_row) {
    using Layout = TileLayout<TileBytes>;
    if (first_row > kFaceSide) {
        const uint32_t bytes = (kTileSide - first_row) * Layout::kFaceRowBytes;
        start_clearing(tile_address + Layout::offset_of(first_row, 0), bytes);
        start_clearing(tile_address + Layout::offset_of(first_row, kFaceSide), bytes);
        return;
    }
    // The end of the second face runs on into the two lower ones.
    const uint32_t bytes = (kFaceSide - first_row) * Layout::kFaceRowBytes;
    const uint32_t second_face = tile_address + Layout::offset_of(0, kFaceSide);
    start_clearing(second_face - bytes, bytes);
    start_clearing(second_face + Layout::kFaceBytes - bytes, bytes + 2 * Layout::kFaceBytes);
}

}  // namespace tilefuse::kernel
