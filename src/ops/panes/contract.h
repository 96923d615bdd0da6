// Windows that need no copy for each tap: the unpacker reads the same pixels at another address for each.
//
// Half a tile of bf16 is a *segment*: 16 neighbouring pixels of a line, in two faces of 16 channels. Read from one
// pixel further on, it holds the next tap of each of those pixels. Only its last row then comes from the wrong face,
// and no other row's result depends on that. So a segment gives 14 outputs of a window that is 3 wide, and the next one
// starts 14 pixels on. With a stride along the lines, only some of its rows are kept.
//
// A *pane* is some segments of some lines of the output, and makes up to four tiles. For each tile of channels, the
// lines under it are staged one after the other, so a tap one line down is a whole number of segments further on. With
// a stride down the image, the lines go by their remainder. The buffer has pages of one pixel's row of a face, so a
// tile's index can name any of these addresses.
//
// Up to 16 channels leave a segment's second face empty. It may then hold the pixels under the next row of taps, so
// that each product takes a pair of rows.
//
// Panes are numbered down each column of panes, then along the lines, then by image. A core that stages one below its
// last takes the lines that they share from there.
#pragma once

#include "ops/windows/contract.h"

namespace tilefuse::contract::panes {

using windows::Axis;

constexpr std::uint32_t kSegmentPixels = 16;
constexpr std::uint32_t kPageBytes = 32;
constexpr std::uint32_t kSegmentPages = 2 * kSegmentPixels;
constexpr std::uint32_t kTilePages = 2 * kSegmentPages;
constexpr std::uint32_t kMostTapRows = 7;

/// Where the pixels of a pane stop over in L1, as they lie in the tensor's tiles.
struct Room {
    std::uint32_t pitch;  ///< of the lines. It has the remainder that the image's width has by a segment's
    std::uint32_t bytes;  ///< for one tile of channels
};

/// A pane's first pixel of the output.
struct Place {
    std::uint32_t image;
    std::uint32_t y;
    std::uint32_t x;
};

/// How the output is cut into panes.
struct Grid {
    std::uint32_t height;
    std::uint32_t width;
    std::uint32_t lines;     ///< of a pane
    std::uint32_t segments;  ///< in each of them
    std::uint32_t segment_outputs;
    std::uint32_t stride;  ///< along the lines
    std::uint32_t panes_down;
    std::uint32_t panes_across;
    Room room;
    /// Whether the lines go straight to the output, with no stopover. Each is then one segment, with no stride.
    std::uint32_t writes_segments;
    std::uint32_t faces;  ///< along a row of the output

    constexpr std::uint32_t tile_rows() const { return divide_up(lines * segments, 2); }
    constexpr Place place_of(std::uint32_t pane) const {
        const std::uint32_t column = pane / panes_down;
        const std::uint32_t image = column / panes_across;
        return {image, (pane - column * panes_down) * lines,
                (column - image * panes_across) * segments * segment_outputs};
    }
};

/// What staging needs besides.
struct Source {
    Axis down;
    Axis across;
    std::uint32_t repeats_edge;
    std::uint32_t row_tiles;     ///< of the image's matrix
    std::uint32_t tail_columns;  ///< of a row's last tile, after which it is zeroed; or 0
    std::uint32_t lines;         ///< under a pane
    std::uint32_t pages;         ///< of a staged pane, for one tile of channels
    Room room;
    std::uint32_t pair_lines;  ///< from the line in the first face to that in the second, or 0 if they are no pair
};

/// Where compute finds the taps among those pages.
struct Taps {
    std::uint32_t pages;
    std::uint32_t column_step;
    std::uint32_t rows[kMostTapRows];  // NOLINT(*-avoid-c-arrays)
};

}  // namespace tilefuse::contract::panes
