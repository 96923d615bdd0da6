// Reduces a stack of matrices down its rows or along its columns, in fp32 on the SFPU.
//
// The input's tiles count as [outer, length, inner], and the output's as [outer, parts, inner]. A unit of work makes
// one tile of the output by folding a part of the length, element by element. With one part it then reduces that tile
// to its first row or column. Several parts spread a long axis over the cores, and another program reduces their
// results.
#pragma once

#include "ops/common/contract.h"
#include "ops/device/functions.h"

namespace tilefuse::contract::reduce {

enum Slot : std::uint32_t { kInputSlot, kOutputSlot };
enum Buffer : std::uint32_t { kInput, kOutput };

/// That the reader has in flight.
constexpr std::uint32_t kBlockTiles = 8;
/// That the input's buffer holds.
constexpr std::uint32_t kInputBlocks = 2;

struct Constants {
    Function fold;  ///< Add, Maximum or Minimum
    std::uint32_t goes_down;
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t units;
    std::uint32_t length;
    std::uint32_t parts;
    std::uint32_t inner;
    std::uint32_t tail;       ///< rows or columns of the length's last tile, after which it is padding; or 0
    std::uint32_t fill_word;  ///< what the fold ignores
    std::uint32_t scale_bits;

    /// Of the length.
    constexpr Span part_of(std::uint32_t unit) const { return share_of(length, parts, unit / inner % parts); }
};

}  // namespace tilefuse::contract::reduce
