// What the softmax planner and its kernels agree on.
//
// Each core takes a run of tile rows, in three sweeps a row: the maximum, the sum of the exponentials, and the
// quotients. A row that fits L1 is read once and kept. A longer one is read again for each sweep.
//
// Levelling a mask is the same program with two sweeps: the maximum, and the differences from it.
#pragma once

#include <cstdint>

#include "ops/softmax/mask_layout.h"

namespace tilefuse::contract::softmax {

enum Slot : std::uint32_t { kInputSlot, kMaskSlot, kOutputSlot };

enum Buffer : std::uint32_t {
    kInput,    ///< in blocks, with the padding zeroed
    kMask,     ///< in blocks; or, if there is no mask, the one tile that masks the padding
    kWeights,  ///< a row of exponentials, if the row is kept
    kMaximum,
    kSum,  ///< the elementwise sum of a row's tiles of exponentials
    kReciprocal,
    kOutput  ///< in blocks
};

/// Tiles of a block. A row's last block may hold fewer, but takes as many pages.
constexpr std::uint32_t kBlockTiles = 4;

struct Constants {
    std::uint32_t has_mask;
    std::uint32_t is_fp32;
    std::uint32_t only_levels;

    constexpr std::uint32_t sweeps() const { return only_levels != 0 ? 2 : 3; }
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t tile_rows;
    std::uint32_t matrix_tile_rows;
    std::uint32_t row_tiles;
    std::uint32_t tail_columns;  ///< of data in a row's last tile, or 0 if it is full
    std::uint32_t keeps_row;
    std::uint32_t scale_bits;
    MaskLayout mask;

    /// That a row takes in a buffer of blocks.
    constexpr std::uint32_t row_pages() const { return divide_up(row_tiles, kBlockTiles) * kBlockTiles; }
};

}  // namespace tilefuse::contract::softmax
