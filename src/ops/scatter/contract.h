// Combines each row of a matrix with the rows of updates whose index names it, in the order of the updates.
//
// A first program sorts the indices, in chunks, into buckets of neighbouring rows. It keeps their order within a
// bucket.
//
// In the second, a unit of work is half a tile row of the output in one group of columns. A block holds those halves of
// tiles one after the other. Each data-movement processor has a run of units and buffers of its own, so nothing is
// written twice and the result does not depend on timing. It reads its rows' buckets of each chunk, and lists each
// row's updates. A unit's first block is the matrix's own, and each further one has every row's next update, or else
// what the fold ignores. A word before each further block, and after the last, says whether one follows. Compute serves
// the two processors in turn.
//
// Updates that replace their rows go straight into the first block, and there is no compute kernel.
#pragma once

#include "ops/common/contract.h"
#include "ops/device/functions.h"

namespace tilefuse::contract::scatter {

// Sorting.

/// The table is a matrix of 32 columns in fp32, of which a chunk is a tile. For each chunk, the sorted tensor has two
/// pages. The first has `row * kChunkUpdates + update` modulo 2^32 for the updates that are inside the matrix. The
/// second says, in 16 bits, where each bucket's entries start, and where the last ends.
enum SortSlot : std::uint32_t { kTableSlot, kSortedSlot };
constexpr std::uint32_t kChunkUpdates = 1024;
constexpr std::uint32_t kChunkBytes = kChunkUpdates * sizeof(std::uint32_t);
constexpr std::uint32_t kMostBuckets = 512;

struct Buckets {
    std::uint32_t rows;   ///< of the matrix
    std::uint32_t shift;  ///< from a row to its bucket; 5 or more

    constexpr std::uint32_t count() const { return ((rows - 1) >> shift) + 1; }
};

struct SortConstants {
    /// And its one buffer, which holds a chunk and then its two pages.
    std::uint32_t processor;
};

struct SortArgs {
    std::uint32_t grid_width;
    std::uint32_t cores;
    Buckets buckets;
    std::uint32_t updates;
};

// Combining.

enum Slot : std::uint32_t { kIndexSlot, kUpdateSlot, kMatrixSlot, kOutputSlot };

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t {
    kBlocks,
    kWords,
    kResults,
    kSpare,    ///< a tile of what the fold ignores, one of a uniform matrix, and room for reading a block's rows
    kIndices,  ///< parts of the sorted chunks
    kLists,    ///< an Ends for each row of a window, and then the nodes
    kOwnBuffers,
    kLastBuffer = 2 * kOwnBuffers - 1
};
constexpr Buffer buffer_of(Buffer buffer, std::uint32_t processor) {
    return static_cast<Buffer>(buffer + processor * kOwnBuffers);
}

constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t kGroupTiles = 4;
constexpr std::uint32_t kBlockTiles = kGroupTiles / 2;
constexpr std::uint32_t kUnitRows = 16;
constexpr std::uint32_t kWordBytes = 64;

/// The most tile rows whose updates are listed at once, and the most updates.
constexpr std::uint32_t kWindowTiles = 32;
constexpr std::uint32_t kNodes = 8192;

/// The starts of a window's buckets are read for so many chunks at once, and then as many of their entries as fit.
constexpr std::uint32_t kBatchChunks = 32;
constexpr std::uint32_t kStartsBytes = 2 * kWordBytes;  // a window has up to 33 starts, from anywhere in a word
constexpr std::uint32_t kEntryBytes = 2 * kChunkBytes;
constexpr std::uint32_t kIndexBytes = kBatchChunks * kStartsBytes + kEntryBytes;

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
    std::uint32_t is_packed;  ///< whether the updates are, as pack_rows/contract.h has it
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    Buckets buckets;
    std::uint32_t faces;  ///< along a row
    std::uint32_t chunks;
    std::uint32_t fill_word;
    std::uint32_t has_matrix;
    std::uint32_t matrix_word;  ///< all over it, if it is no tensor

    constexpr std::uint32_t row_tiles() const { return divide_up(faces, 2); }
    constexpr std::uint32_t groups() const { return divide_up(row_tiles(), kGroupTiles); }
    constexpr std::uint32_t units() const { return divide_up(buckets.rows, 32) * 2 * groups(); }
    constexpr Span units_of(std::uint32_t core, std::uint32_t processor) const {
        return share_of(units(), kProcessors * cores, processor * cores + core);
    }
    constexpr Span columns_of(std::uint32_t unit) const {
        const std::uint32_t first = unit % groups() * kGroupTiles;
        return {first, least(kGroupTiles, row_tiles() - first)};
    }
};

}  // namespace tilefuse::contract::scatter
