// Max pooling of a bf16 image in panes (ops/panes/contract.h): first down the window's rows, and then along them.
//
// A unit of work is a pane in one group of tiles of channels. Each core has a run of units.
#pragma once

#include "ops/elementwise/routine.h"
#include "ops/panes/contract.h"

namespace tilefuse::contract::maximum {

enum Slot : std::uint32_t { kImageSlot, kOutputSlot };

enum Buffer : std::uint32_t {
    kStaged,   ///< in the pages of panes
    kColumns,  ///< likewise: the maxima down the window, as the results lie, and a tile's pages more for the last taps
    kResults,
    kImageRoom,
    kOutputRoom,
    kPadding,
};

struct ComputeConstants {
    Routine epilogue;
};

/// The reader's are followed by the panes' Source, and compute's by their Taps and the epilogue's Scalars.
struct Args {
    std::uint32_t grid_width;
    std::uint32_t cores;
    std::uint32_t panes;
    std::uint32_t row_tiles;
    std::uint32_t group_tiles;
    std::uint32_t tap_rows;
    std::uint32_t tap_columns;
    panes::Grid grid;

    constexpr std::uint32_t units() const { return panes * divide_up(row_tiles, group_tiles); }
    constexpr std::uint32_t result_tiles() const { return grid.tile_rows() * group_tiles; }
    constexpr std::uint32_t column_pages() const { return (result_tiles() + 1) * panes::kTilePages; }
};

/// Calls `visit(pane, tiles, whether the next pane follows)`. Panes follow each other within a group, so that they can
/// share lines.
template <class Visit>
constexpr void for_each_unit(const Args& args, std::uint32_t core, const Visit& visit) {
    const Span units = share_of(args.units(), args.cores, core);
    for (std::uint32_t unit = units.first; unit < units.end(); ++unit) {
        const std::uint32_t group = unit / args.panes;
        const std::uint32_t first = group * args.group_tiles;
        const std::uint32_t pane = unit - group * args.panes;
        visit(pane, Span{first, least(args.group_tiles, args.row_tiles - first)},
              unit + 1 < units.end() && pane + 1 < args.panes);
    }
}

}  // namespace tilefuse::contract::maximum
