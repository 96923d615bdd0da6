// Combines each row of a matrix with the rows of updates whose index names it, in the order of the updates.
//
// A unit of work is one tile row of the output in one group of columns. Each data-movement processor has a run of units
// and buffers of its own, so nothing is written twice and the result does not depend on timing. It scans all indices,
// and lists those that name its rows. A unit's first block is the matrix's own tiles, and each further one has every
// row's next update, or else what the fold ignores. A word before each further block, and after the last, says whether
// one follows. Compute serves the two processors in turn.
//
// Updates that replace their rows go straight into the first block, and there is no compute kernel.
#pragma once

#include "ops/common/contract.h"
#include "ops/device/functions.h"

namespace tilefuse::contract::scatter {

/// The indices are a matrix of 32 columns in fp32, to each of which 2^23 has been added. Its bits then count in ones.
enum Slot : std::uint32_t { kMatrixSlot, kIndexSlot, kUpdateSlot, kOutputSlot };
constexpr std::uint32_t kMostRows = 1U << 23;
constexpr std::uint32_t kFirstRowBits = 0x4B000000;

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t {
    kBlocks,
    kWords,
    kResults,
    kSpare,    ///< a tile of what the fold ignores, and room for reading a block's rows
    kIndices,  ///< two tiles
    kLists,    ///< an Ends for each row of a window, and then the nodes
    kOwnBuffers,
    kLastBuffer = 2 * kOwnBuffers - 1
};
constexpr Buffer buffer_of(Buffer buffer, std::uint32_t processor) {
    return static_cast<Buffer>(buffer + processor * kOwnBuffers);
}

constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t kGroupTiles = 2;
constexpr std::uint32_t kWordBytes = 64;

/// The most tile rows whose updates are listed at once, and the most updates.
constexpr std::uint32_t kWindowTiles = 32;
constexpr std::uint32_t kNodes = 8192;

/// Of a row's list. Nodes count from 1, and 0 is none.
struct Ends {
    std::uint32_t first;
    std::uint32_t last;
};
struct Node {
    std::uint32_t update;
    std::uint32_t next;
};
constexpr std::uint32_t kEndsBytes = kWindowTiles * 32 * sizeof(Ends);
constexpr std::uint32_t kListBytes = kEndsBytes + (kNodes + 1) * sizeof(Node);

struct Constants {
    Function fold;  ///< Add, Multiply, Maximum or Minimum; or Copy to replace
    std::uint32_t processor;
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t rows;
    std::uint32_t faces;  ///< along a row
    std::uint32_t updates;
    std::uint32_t fill_word;

    constexpr std::uint32_t row_tiles() const { return divide_up(faces, 2); }
    constexpr std::uint32_t groups() const { return divide_up(row_tiles(), kGroupTiles); }
    constexpr std::uint32_t units() const { return divide_up(rows, 32) * groups(); }
    constexpr Span units_of(std::uint32_t core, std::uint32_t processor) const {
        return share_of(units(), kProcessors * cores, processor * cores + core);
    }
    constexpr Span columns_of(std::uint32_t unit) const {
        const std::uint32_t first = unit % groups() * kGroupTiles;
        return {first, least(kGroupTiles, row_tiles() - first)};
    }
};

}  // namespace tilefuse::contract::scatter
