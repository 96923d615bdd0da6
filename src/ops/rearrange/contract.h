// Builds a tiled tensor from any selection of the elements of others. Every layout operation is this one program.
//
// For each source, two tables that the host has made say where the output's elements are: one for the output's rows and
// one for its columns. An element's row and column in the source are the sums of its two entries; a column past the end
// carries into the next row. A mover puts each tile together from blocks that are whole in both tensors. If the
// output's rows are the source's columns, it builds the tile's transpose, and compute turns that over.
//
// A unit of work is a band of one tile's rows. That is all of them, unless the tiles are too few to share evenly.
// Each data-movement processor has a run of units and buffers of its own. Compute serves the two in turn.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::rearrange {

constexpr std::uint32_t kMaxSources = 8;

enum Slot : std::uint32_t { kOutput, kTables, kFirstSource };

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t {
    kBuilt,   ///< tiles from the mover
    kTurned,  ///< and from compute, if it transposes
    kCache,
    kFill,
    kEntries,  ///< for each source, a page of each table
    kOwnBuffers,
    kLastBuffer = 2 * kOwnBuffers - 1
};
constexpr Buffer buffer_of(Buffer buffer, std::uint32_t processor) {
    return static_cast<Buffer>(buffer + processor * kOwnBuffers);
}

constexpr std::uint32_t kProcessors = 2;

/// A page of a table has one for each row or column of a tile.
struct Entry {
    static constexpr std::uint32_t kAbsent = ~0U;

    std::uint32_t row;  ///< counting through all matrices, without their padding; or kAbsent
    std::uint32_t column;
    /// How many entries from this one on, within its face, are neighbours in the source or all absent.
    std::uint32_t run;
};
constexpr std::uint32_t kPageEntries = 32;
constexpr std::uint32_t kPageBytes = kPageEntries * sizeof(Entry);

struct Constants {
    std::uint32_t sources;
    std::uint32_t transposes;
    std::uint32_t processor;
};

/// A Source for each follows. Its pages of the tables are those of the tile rows, and then those of the tile columns.
struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t bands;  ///< in a tile; a power of two
    std::uint32_t tile_rows;
    std::uint32_t row_tiles;
    std::uint32_t cache_slots;
    std::uint32_t fill_word;

    constexpr std::uint32_t units() const { return tile_rows * row_tiles * bands; }
    constexpr Span units_of(std::uint32_t core, std::uint32_t processor) const {
        return share_of(units(), kProcessors * cores, processor * cores + core);
    }
    constexpr Span band_of(std::uint32_t unit) const {
        return {(unit & (bands - 1)) * (kPageEntries / bands), kPageEntries / bands};
    }
};

struct Source {
    std::uint32_t rows;  ///< of one matrix
    std::uint32_t columns;
    std::uint32_t padding_rows;  ///< between two matrices
};

}  // namespace tilefuse::contract::rearrange
