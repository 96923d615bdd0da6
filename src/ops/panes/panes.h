// The ways to cut an image's windows into panes, as a planner sees them.
#pragma once

#include <vector>

#include "ops/panes/contract.h"
#include "ops/windows/geometry.h"

namespace tilefuse::ops {

struct Panes {
    contract::panes::Grid grid{};
    contract::panes::Source source{};
    contract::panes::Taps taps{};
    std::uint32_t count = 0;

    /// Rough costs for one pane and one tile of channels. A pane that `follows` the one above it shares lines with
    /// that.
    double read_bytes(bool follows) const;
    /// The cycles of a data-movement processor, for so many tiles of channels.
    double staging_cycles(std::uint32_t tiles, bool follows) const;
    double writing_cycles(std::uint32_t tiles) const;
};

/// Whether the windows of a bf16 image can go in panes, and enough of those panes' rows would be outputs.
bool suits_panes(const contract::windows::Geometry& geometry);

/// The cuts whose panes have at most `most_tile_rows`.
std::vector<Panes> cuts_into_panes(const Windows& windows, std::uint32_t channels, std::uint32_t most_tile_rows,
                                   const TensorSpec& output);

}  // namespace tilefuse::ops
