// Makes each row of the output from whole rows of a source: a copy of one, or a weighted sum of several, its taps.
//
// Both tensors' rows, with their padding, count as [outer, position, inner]. A table gives the taps of each position.
//
// A unit of work is one tile row of the output in one group of columns. Each data-movement processor has a run of units
// and buffers of its own. It keeps the source's tiles that it has read, and copies runs of rows from them into one set
// of tiles for each tap. Compute serves the two in turn. Without weights there is no compute kernel.
//
// The table may also be made on the device, as fp32 tensors of positions and weights with a matrix of 32 columns for
// each tap. Its rows may then lie anywhere in the source, so they are read one by one, and not as whole tiles.
// The source may then be packed, as pack_rows/contract.h has it.
#pragma once

#include "ops/common/contract.h"
#include "ops/device/row_span.h"

namespace tilefuse::contract::resample {

enum Slot : std::uint32_t { kSourceSlot, kTableSlot, kWeightSlot, kOutputSlot };

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t {
    kTaps,     ///< a chunk's, by tap and then by tile of the group
    kWeights,  ///< a tile for each of those taps, with the rows' weights in its first column
    kResults,
    kSourceCache,
    kTableCache,
    kOwnBuffers,
    kLastBuffer = 2 * kOwnBuffers - 1
};
constexpr Buffer buffer_of(Buffer buffer, std::uint32_t processor) {
    return static_cast<Buffer>(buffer + processor * kOwnBuffers);
}

constexpr std::uint32_t kProcessors = 2;
/// Primes, so that few strides meet in one slot.
constexpr std::uint32_t kSourceSlots = 13;
constexpr std::uint32_t kTableSlots = 61;

/// One tap of one position.
struct Entry {
    static constexpr std::uint32_t kZeros = ~0U;

    std::uint32_t position;  ///< in the source, or kZeros
    /// The bits of the fp32 weight. Without weights: the tile of the source's row at which the copy starts.
    std::uint32_t detail;
};

/// A page of the table has one chunk of the taps of so many positions, by tap. The chunks' pages follow each other.
constexpr std::uint32_t kPagePositions = 32;

struct Constants {
    std::uint32_t has_weights;
    std::uint32_t has_device_table;
    std::uint32_t group_tiles;
    std::uint32_t processor;
    std::uint32_t is_packed;

    constexpr std::uint32_t chunk_taps() const { return has_weights != 0 ? 2 : 1; }
    /// Of the source's cache, for each tile of a group. Rows that are read one by one only stop over there.
    constexpr std::uint32_t cache_tiles(std::uint32_t tile_bytes) const {
        return has_device_table != 0 ? divide_up(chunk_taps() * 32 * row_span_bytes(tile_bytes), tile_bytes)
                                     : kSourceSlots;
    }
    constexpr std::uint32_t page_bytes() const { return chunk_taps() * kPagePositions * sizeof(Entry); }
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t rows;  ///< of the output, up to the last one that is no padding
    std::uint32_t positions;
    std::uint32_t inner;
    std::uint32_t source_positions;
    std::uint32_t source_length;  ///< without padding
    std::uint32_t source_row_tiles;
    std::uint32_t faces;  ///< along a row of the output
    std::uint32_t chunks;
    /// Tile rows from one unit to the next: about one position, as neighbouring positions share their taps.
    std::uint32_t unit_stride;

    constexpr std::uint32_t tile_rows() const { return divide_up(rows, 32); }
    constexpr std::uint32_t row_tiles() const { return divide_up(faces, 2); }
    constexpr Span units_of(std::uint32_t group_tiles, std::uint32_t core, std::uint32_t processor) const {
        return share_of(tile_rows() * divide_up(row_tiles(), group_tiles), kProcessors * cores,
                        processor * cores + core);
    }
    constexpr Span columns_of(std::uint32_t group_tiles, std::uint32_t unit) const {
        const std::uint32_t first = unit / tile_rows() * group_tiles;
        return {first, least(group_tiles, row_tiles() - first)};
    }
    /// A group's units make `unit_stride` passes down the tile rows, of which the first may be longer by one.
    constexpr std::uint32_t tile_row_of(std::uint32_t unit) const {
        const std::uint32_t index = unit % tile_rows();
        const std::uint32_t length = tile_rows() / unit_stride;
        const std::uint32_t longer = tile_rows() % unit_stride;
        const std::uint32_t pass = index < longer * (length + 1) ? index / (length + 1) : (index - longer) / length;
        return pass + (index - pass * length - least(pass, longer)) * unit_stride;
    }
};

}  // namespace tilefuse::contract::resample
