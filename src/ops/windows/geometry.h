// The windows of a convolution or a pooling, as its planner sees them.
#pragma once

#include <algorithm>

#include "ops/lowering/definition.h"
#include "ops/windows/contract.h"

namespace tilefuse::ops {

struct Windows {
    contract::windows::Geometry geometry{};
    /// The equal parts of K, of whole groups of faces, that each meet only their own part of a convolution's outputs.
    std::uint32_t bundles = 1;
    /// Whether they go in panes. Each bundle's faces are then one group, of whole tiles.
    bool are_panes = false;
    /// Whether a product of panes takes two rows of taps, of one face each.
    bool pairs_rows = false;

    std::uint32_t pane_taps() const {
        return ceil_div(geometry.down.kernel, pairs_rows ? 2U : 1U) * geometry.across.kernel;
    }

    /// Rough cycles for a data-movement processor to stage one tap row of a group, for a tile row of the output.
    double staging_cycles() const;
    /// The same for each step's share of one tile.
    struct TileCycles {
        double staging = 0;
        double spreading = 0;

        double in_turn() const { return staging + spreading; }
        double side_by_side() const { return std::max(staging, spreading); }
    };
    TileCycles tile_cycles() const;
    /// Sets the batch to the largest that can be staged within `most_bytes`. Returns the tiles of the staging buffer.
    std::uint32_t size_batch(DataFormat format, std::uint32_t most_bytes);
    /// Sets the cache to what tile rows in turn can reuse, within `most_bytes`. Returns its tiles, with one for the
    /// padding.
    std::uint32_t size_cache(DataFormat format, std::uint32_t most_bytes);
    /// Whether each window is just the pixel itself.
    bool are_pixels() const;

    bool operator==(const Windows& other) const;
};

/// Before and after, for the height and then for the width.
using Borders = std::array<std::array<std::uint32_t, 2>, 2>;

/// The option `padding`: one number, one for each axis, or top, left, bottom and right.
Borders borders_of(const Use& use);

/// Of the use's first operand, `[N, C, H, W]`, without its channels. With `rounds_up`, a last window may hang over the
/// padding, as in PyTorch's `ceil_mode`. Throws InvalidInput for sizes that give no window or are past the limits.
Windows windows_of(const Use& use, const std::vector<std::uint32_t>& kernel, const std::vector<std::uint32_t>& stride,
                   const std::vector<std::uint32_t>& dilation, const Borders& borders, bool rounds_up = false);

/// `[N, channels, H, W]` of the output.
Shape output_shape(const Windows& windows, std::uint32_t channels);

}  // namespace tilefuse::ops
