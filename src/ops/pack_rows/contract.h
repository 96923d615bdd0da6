// A copy of a tiled tensor in which the elements of a row lie together, for kernels that read rows in any order.
//
// DRAM takes as long for 64 bytes as for 800, so a row that is read from its tiles costs a request for each of them.
// In the copy, the pages of each kPackedTiles tiles along a tile row hold those tiles' rows one after the other. A tile
// row has a whole number of such groups, and padding becomes zeros. Each data-movement processor packs a run of groups.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::packing {

enum Slot : std::uint32_t { kInputSlot, kOutputSlot };

constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t kPackedTiles = 4;

struct Constants {
    /// And its one buffer, which holds a group's tiles and then its pages.
    std::uint32_t processor;
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t tile_rows;
    std::uint32_t rows;  ///< of one of the input's matrices
    std::uint32_t columns;

    constexpr std::uint32_t row_tiles() const { return divide_up(columns, 32); }
    constexpr std::uint32_t groups() const { return divide_up(row_tiles(), kPackedTiles); }
    constexpr std::uint32_t units() const { return tile_rows * groups(); }
};

}  // namespace tilefuse::contract::packing
