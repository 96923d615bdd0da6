// Resamples rows on the matrix unit: the output is a constant matrix, which is nearly all zeros, times the source.
//
// A *block* is a few tile rows of the output. It needs a few tile rows of the source, and the part of the constant
// matrix between the two is its *pattern*. Shuffles, strides and resizes repeat themselves, so many blocks share a
// pattern. An *item* is one column of a block's tiles. The host sorts the items by pattern into runs of one length, and
// a core reads the pattern once for each of its runs.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::banded {

enum Slot : std::uint32_t { kSourceSlot, kPatternSlot, kTableSlot, kOutputSlot };

enum Buffer : std::uint32_t {
    kSources,  ///< an item's
    kPattern,  ///< by source, then by row
    kResults,
    kReaderRun,  ///< a page of the table, for each of the two processors
    kWriterRun,
};

/// A page of the table is a run: this, and then for each item its first page of the output and its sources' pages.
struct Run {
    std::uint32_t first_pattern_page;
    std::uint32_t rows;   ///< that are written, as the last block may be short
    std::uint32_t items;  ///< Compute takes the full number; the others repeat the last and are not written
};
constexpr std::uint32_t kRunWords = sizeof(Run) / sizeof(std::uint32_t);

/// Marks a source that ends in rows of padding. They may hold anything, so the reader zeroes them.
constexpr std::uint32_t kHasPadding = 1U << 31;

/// The reader has so many items on their way at once.
constexpr std::uint32_t kBatchItems = 2;

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t runs;
    std::uint32_t run_items;
    std::uint32_t rows;  ///< of a block
    std::uint32_t sources;
    std::uint32_t row_tiles;  ///< of the output
    std::uint32_t tail_rows;  ///< of such a source, before its padding

    constexpr std::uint32_t page_bytes() const { return divide_up(kRunWords + run_items * (1 + sources), 16) * 64; }
    constexpr std::uint32_t word_of(std::uint32_t item) const { return kRunWords + item * (1 + sources); }
};

}  // namespace tilefuse::contract::banded
