// Weighted sums of a bf16 matrix's rows on the matrix unit, at positions that the host knows and with weights from a
// tensor.
//
// A unit of work is one tile row of the output. It needs a few tile rows of the source, and for each of those a
// *pattern*: a tile that is zero but for the weights. The host sorts the units so that neighbours need much the same
// tile rows, and gives each core a run of them. The two data-movement processors take those in turn, once for each
// group of columns. They keep the tile rows that they have read, and store the weights into cleared patterns.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::blend {

enum Slot : std::uint32_t { kSourceSlot, kUnitSlot, kWeightSlot, kOutputSlot };

/// Those of processor 0, which processor 1's follow.
enum Buffer : std::uint32_t {
    kCounts,  ///< a word for each unit: how many patterns it has
    kPatterns,
    kSources,  ///< a group's tiles for each of them
    kResults,
    kUnits,  ///< this unit's page, and the next one's
    kWeights,
    kCache,
    kOwnBuffers,
    kLastBuffer = 2 * kOwnBuffers - 1
};
constexpr Buffer buffer_of(Buffer buffer, std::uint32_t processor) {
    return static_cast<Buffer>(buffer + processor * kOwnBuffers);
}

constexpr std::uint32_t kProcessors = 2;
constexpr std::uint32_t kCountBytes = 64;
/// Patterns go to compute so many at a time.
constexpr std::uint32_t kChunkPatterns = 4;

/// A page of the table of units. The Reads of its weights (ops/pick/contract.h) follow, then its Patterns, and then
/// their Entries.
struct Unit {
    std::uint32_t tile_row;
    std::uint32_t reads;
    std::uint32_t patterns;
};

struct Pattern {
    std::uint32_t tile_row;  ///< of the source
    std::uint32_t entries;
};

/// The bytes to a weight from the start of those that were read, and from the start of its pattern.
struct Entry {
    std::uint16_t from;
    std::uint16_t to;
};

struct Constants {
    std::uint32_t processor;
};

/// Each core has the Span of its units.
struct Args {
    std::uint32_t unit_bytes;
    std::uint32_t source_rows;
    std::uint32_t row_tiles;
    std::uint32_t group_tiles;
    std::uint32_t cache_slots;
};

}  // namespace tilefuse::contract::blend
