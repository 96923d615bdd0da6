// An input in parts along K, and the terms that are built from it. The matmul engine builds them too.
//
// Terms are built a strip at a time: a few rows of tiles by a range of K. A strip lies in the operand buffer by K,
// then by term, then by row. Its input arrives in runs, each from one part, by K and then by row.
#pragma once

#include "ops/common/contract.h"

namespace tilefuse::contract::split {

constexpr std::uint32_t kMaxParts = 8;

/// Tensor slots. Part i is in slot `kFirstPart + 2 i`, and its skip in the next. Those below are the program's own.
enum Slot : std::uint32_t { kOutput, kFirstPart = 3 };
constexpr std::uint32_t slot_of_part(std::uint32_t part) { return kFirstPart + 2 * part; }
constexpr std::uint32_t slot_of_skip(std::uint32_t part) { return slot_of_part(part) + 1; }

enum Buffer : std::uint32_t {
    // Of any program that builds terms.
    kRounded,  ///< the high terms of a run, on their way back to DEST
    kBf16Input,
    kFp32Input,
    kBf16Skip,
    kFp32Skip,
    kFirstOwnBuffer,
    // Of the program that does nothing else.
    kOperand = kFirstOwnBuffer,  ///< the strips of terms
    kOnes,
    kNoBuffer = ~0U,
};

/// Tiles in a slot of the input and skip buffers, and of kRounded.
constexpr std::uint32_t kRunTiles = 8;

/// Where a part's tiles lie in a tensor.
struct Source {
    std::uint32_t tiles_per_row;
    std::uint32_t first_column;
    Buffer buffer;  ///< where they land, if terms are built from them

    constexpr std::uint32_t page(std::uint32_t row, std::uint32_t column) const {
        return row * tiles_per_row + first_column + column;
    }
};

/// The tile columns of a split operand at which one part's terms start.
struct TermColumns {
    static constexpr std::uint32_t kAbsent = ~0U;

    std::uint32_t high;
    std::uint32_t second_high;  ///< or kAbsent
    std::uint32_t low;          ///< or kAbsent

    constexpr bool operator==(const TermColumns& other) const {
        return high == other.high && second_high == other.second_high && low == other.low;
    }
};

struct Part {
    Span k;                      ///< its tiles among those of all parts
    std::uint32_t last_columns;  ///< of its last tile, those that are not padding
    Source x;
    Source skip;  ///< with kNoBuffer if there is none
    TermColumns terms;

    constexpr bool has_skip() const { return skip.buffer != kNoBuffer; }
};

/// Calls `visit(k)` for each run of a strip that comes from `part`.
template <class Visit>
constexpr void for_each_run(const Part& part, std::uint32_t rows, Span strip_k, const Visit& visit) {
    for_each_chunk(overlap(part.k, strip_k), kRunTiles / rows, visit);
}

struct Constants {
    std::uint32_t parts;
    std::uint32_t terms;  ///< 1 or 2
};

/// The common arguments of the operation's kernels. A Part for each part follows.
struct Args {
    /// Strips are one row of `strip_k` tiles. They are numbered row by row, and each core has a run of them.
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t rows;
    std::uint32_t k_tiles;
    std::uint32_t strip_k;
    std::uint32_t output_tiles_per_row;
    std::uint32_t has_ones;  ///< whether the last column of tiles is the one for a bias
};

/// Calls `visit(row, k)` for each strip of a core.
template <class Visit>
constexpr void for_each_strip(const Args& args, std::uint32_t core, const Visit& visit) {
    const std::uint32_t strips_per_row = divide_up(args.k_tiles, args.strip_k);
    const Span strips = share_of(args.rows * strips_per_row, args.cores, core);
    for (std::uint32_t strip = strips.first; strip < strips.end(); ++strip) {
        const std::uint32_t first = strip % strips_per_row * args.strip_k;
        visit(strip / strips_per_row, Span{first, least(args.strip_k, args.k_tiles - first)});
    }
}

}  // namespace tilefuse::contract::split
