// Makes tiles from single elements that lie anywhere in some sources, by tables that the host has made.
//
// Sources are read in *segments* of 64 bytes, which is as finely as DRAM can be read. A unit of work is a few tiles of
// the output. Its segments land one after the other in a room, and each tile's *pattern* has, for each of its elements,
// the offset in that room. Tiles that repeat an arrangement share their pattern. Both data-movement processors take
// units, with buffers of their own.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::pick {

constexpr std::uint32_t kSegmentBytes = 64;
/// As far as an offset of 16 bits reaches, and enough for any one tile.
constexpr std::uint32_t kMostSegments = 1024;

/// Neighbouring segments of one page.
struct Read {
    std::uint32_t page;
    std::uint8_t source;
    std::uint8_t first;
    std::uint16_t count;
};

/// Source 0 is the patterns' own tensor, whose first page is all the value of absent elements.
enum Slot : std::uint32_t { kOutputSlot, kUnitSlot, kPatternSlot };

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t { kUnit, kRoom, kPatterns, kTile, kOwnBuffers };

constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t kMostUnitTiles = 4;
/// A pattern goes row by row, in blocks of so many elements, and leaves out the blocks that are all padding.
constexpr std::uint32_t kBlockElements = 8;

/// A page of the table of units. Its Reads follow.
struct Unit {
    std::uint32_t reads;
    std::uint32_t tiles;
    struct {
        std::uint32_t page;
        std::uint32_t pattern;
    } of[kMostUnitTiles];  // NOLINT(*-avoid-c-arrays)
};

struct Constants {
    std::uint32_t sources;
    std::uint32_t processor;
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t units;
    std::uint32_t unit_bytes;
    std::uint32_t pattern_bytes;
    std::uint32_t rows;  ///< of a pattern
    std::uint32_t row_blocks;
};

}  // namespace tilefuse::contract::pick
