// What the planner and the kernels of the head split and merge agree on.
//
// The wide tensor is [B, S, parts*H*D], and there is a narrow one, [B, H, S, D], for each part. Output tiles are
// numbered by batch and tile row, then along the row as the wide tensor has it, and each core makes a run of them. A
// tile is put together from pieces: runs of columns that each come from one input tile. If D is a multiple of 32, a
// tile is a single piece, and passes through as it is.
#pragma once

#include <cstdint>

#include "ops/common/contract.h"

namespace tilefuse::contract::heads {

/// The narrow tensor of part i is in slot `kFirstNarrowSlot + i`.
enum Slot : std::uint32_t { kWideSlot, kFirstNarrowSlot };
enum Buffer : std::uint32_t {
    kInput,     ///< in batches: for each piece, its input tile
    kOutput,    ///< scratch for the tile that is being put together
    kExponents  ///< scratch for Bfp8_b: each of that tile's values' own exponent
};
enum class Direction : std::uint32_t { Split, Merge };

constexpr std::uint32_t kSplitParts = 3;
constexpr std::uint32_t kTileColumns = 32;

struct Constants {
    Direction direction;
    std::uint32_t has_whole_tiles;
};

struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t batch_tiles;  ///< pages of one push; the last may hold fewer tiles
    std::uint32_t output_tiles;
    std::uint32_t rows;  ///< S
    std::uint32_t heads;
    std::uint32_t head_size;
};

struct Piece {
    std::uint32_t input_page;
    std::uint32_t input_column;
    Span columns;  ///< of the output tile
};

/// Walks through a run of output tiles.
template <Direction Way>
class OutputTile {
public:
    constexpr OutputTile(const Args& args, std::uint32_t index)
        : args_(args),
          tile_rows_(divide_up(args.rows, kTileColumns)),
          head_tiles_(divide_up(args.head_size, kTileColumns)),
          wide_tiles_(divide_up(kParts * args.heads * args.head_size, kTileColumns)),
          row_tiles_(kSplits ? kParts * args.heads * head_tiles_ : wide_tiles_),
          batch_(index / row_tiles_ / tile_rows_),
          tile_row_(index / row_tiles_ % tile_rows_),
          place_(index % row_tiles_) {}

    constexpr void advance() {
        if (++place_ < row_tiles_) {
            return;
        }
        place_ = 0;
        if (++tile_row_ == tile_rows_) {
            tile_row_ = 0;
            ++batch_;
        }
    }

    /// Which narrow tensor a split writes it to.
    constexpr std::uint32_t part() const { return place_ / (args_.heads * head_tiles_); }

    constexpr std::uint32_t page() const {
        return kSplits ? narrow_page(place_ / head_tiles_ % args_.heads, place_ % head_tiles_) : wide_page(place_);
    }

    /// Its rows that are not padding.
    constexpr std::uint32_t rows() const { return least(kTileColumns, args_.rows - tile_row_ * kTileColumns); }

    template <class Visit>
    constexpr void for_each_piece(const Visit& visit) const {
        const Span wide = wide_columns();
        for (std::uint32_t column = wide.first; column < wide.end();) {
            const std::uint32_t input = kSplits ? column : column % args_.head_size;
            const std::uint32_t tile = input / kTileColumns;
            std::uint32_t count = least(wide.end() - column, kTileColumns - input % kTileColumns);
            if (!kSplits) {
                count = least(count, args_.head_size - input);
            }
            visit(Piece{kSplits ? wide_page(tile) : narrow_page(column / args_.head_size, tile),
                        input % kTileColumns,
                        {column - wide.first, count}});
            column += count;
        }
    }

private:
    static constexpr bool kSplits = Way == Direction::Split;
    static constexpr std::uint32_t kParts = kSplits ? kSplitParts : 1;

    /// The columns of the wide tensor that it holds.
    constexpr Span wide_columns() const {
        if (!kSplits) {
            return {place_ * kTileColumns, least(kTileColumns, args_.heads * args_.head_size - place_ * kTileColumns)};
        }
        const std::uint32_t within_head = place_ % head_tiles_ * kTileColumns;
        return {place_ / head_tiles_ * args_.head_size + within_head,
                least(kTileColumns, args_.head_size - within_head)};
    }

    constexpr std::uint32_t wide_page(std::uint32_t tile) const {
        return (batch_ * tile_rows_ + tile_row_) * wide_tiles_ + tile;
    }
    constexpr std::uint32_t narrow_page(std::uint32_t head, std::uint32_t tile) const {
        return ((batch_ * args_.heads + head) * tile_rows_ + tile_row_) * head_tiles_ + tile;
    }

    Args args_;
    std::uint32_t tile_rows_;
    std::uint32_t head_tiles_;
    std::uint32_t wide_tiles_;
    std::uint32_t row_tiles_;  // output tiles for one tile row
    std::uint32_t batch_;
    std::uint32_t tile_row_;
    std::uint32_t place_;
};

}  // namespace tilefuse::contract::heads
