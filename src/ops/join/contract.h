// Puts tensors side by side, where each starts on a tile in its source and in the output. Tiles are copied whole.
// Stacks of matrices are joined in the same way, with all the pages of one stack as a row.
//
// Each core has a run of the output's pages, which it moves in blocks.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::join {

enum Slot : std::uint32_t { kOutput, kFirstSource };
enum Buffer : std::uint32_t { kBlocks };

constexpr std::uint32_t kBlockPages = 4;

struct Constants {
    std::uint32_t sources;
};

/// A Source for each follows, from left to right.
struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t pages;
    std::uint32_t row_tiles;
};

struct Source {
    std::uint32_t row_tiles;
    Span columns;  ///< the tiles of each row that are taken
};

}  // namespace tilefuse::contract::join
