#include "ops/panes/panes.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/common/cost.h"

namespace tilefuse::ops {
namespace {

using namespace contract::panes;
using contract::windows::Geometry;

/// From a window's first pixel to its last.
std::uint32_t reach_of(const Axis& axis) { return (axis.kernel - 1) * axis.dilation; }

std::uint32_t segment_outputs(const Axis& across) {
    return (kSegmentPixels - 1 - reach_of(across)) / across.stride + 1;
}

/// For so many lines of so many pixels, wherever they start. No two lines share a half of a tile, unless all lie as
/// they do in the image.
Room room_for(std::uint32_t lines, std::uint32_t pixels, std::uint32_t width) {
    const std::uint32_t least = pixels + kSegmentPixels;
    const std::uint32_t pitch = width <= least ? width : least + (width - least) % kSegmentPixels;
    const std::uint32_t indices = kSegmentPixels - 1 + (lines - 1) * pitch + std::min(pixels, width);
    return {pitch, ceil_div(indices, kTileSide) * kTilePages * kPageBytes};
}

std::uint32_t pixels_under(const Grid& grid) {
    return (grid.segments - 1) * grid.segment_outputs * grid.stride + kSegmentPixels;
}

Panes cut(const Windows& windows, std::uint32_t channels, std::uint32_t lines, std::uint32_t segments) {
    const Geometry& geometry = windows.geometry;
    const std::uint32_t pair_lines = windows.pairs_rows ? geometry.down.dilation : 0;
    Axis down = geometry.down;
    down.kernel = windows.pane_taps() / geometry.across.kernel;
    down.dilation += pair_lines;
    const Axis& across = geometry.across;
    const std::uint32_t outputs = segment_outputs(across);
    const Grid grid{down.output,
                    across.output,
                    lines,
                    segments,
                    outputs,
                    across.stride,
                    ceil_div(down.output, lines),
                    ceil_div(across.output, segments * outputs),
                    room_for(lines, segments * outputs, across.output),
                    0,
                    0};
    const std::uint32_t staged_lines = (lines - 1) * down.stride + reach_of(down) + 1;
    const std::uint32_t pages = (staged_lines * segments + lines * segments % 2) * kSegmentPages + reach_of(across);
    Taps taps{pages, across.dilation, {}};
    for (std::uint32_t row = 0; row < down.kernel; ++row) {
        const std::uint32_t line = row * down.dilation;
        const std::uint32_t phase_start = contract::share_of(staged_lines, down.stride, line % down.stride).first;
        taps.rows[row] = (phase_start + line / down.stride) * segments * kSegmentPages;
    }
    return {grid,
            {down, across, geometry.repeats_edge, ceil_div(channels, kTileSide), channels % kTileSide, staged_lines,
             pages, room_for(staged_lines + pair_lines, pixels_under(grid), across.input), pair_lines},
            taps,
            geometry.images * grid.panes_down * grid.panes_across};
}

// Cycles, fitted as those of matmul/estimate.cpp: to start on a pane, to find a run of pixels that go together, to
// start one copy of that, and one of a single pixel.
constexpr double kStagedPane = 120;
constexpr double kWrittenPane = 81;
constexpr double kShortRunCycles = 41;
constexpr double kShortCopyCycles = 17;
constexpr double kPixelCopyCycles = 21;
constexpr double kPaneTransfer = 52;

double fresh_lines(const Panes& panes, bool follows) {
    return follows ? panes.grid.lines * panes.source.down.stride : panes.source.lines;
}

/// The halves of tiles that so many lines touch.
double halves_of(double lines, std::uint32_t pixels, std::uint32_t width, Room room) {
    return room.pitch == width ? lines * width / kSegmentPixels + 1 : lines * (1.0 * pixels / kSegmentPixels + 1);
}

}  // namespace

double Panes::read_bytes(bool follows) const {
    return halves_of(fresh_lines(*this, follows) + source.pair_lines, pixels_under(grid), source.across.input,
                     source.room) *
           kSegmentPages * kPageBytes;
}

double Panes::staging_cycles(std::uint32_t tiles, bool follows) const {
    const double lines = fresh_lines(*this, follows);
    const double halves = read_bytes(follows) / (kSegmentPages * kPageBytes);
    const double reads = (halves + (source.room.pitch == source.across.input ? 1 : lines)) / 2;
    const double runs = (source.pair_lines != 0 ? 2 : 1) * lines * (2 * grid.segments + 1.0 / grid.panes_across);
    return kStagedPane + (reads + 2) * (kShortRunCycles + tiles * kPaneTransfer) +
           runs * (kShortRunCycles + 2 * tiles * kShortCopyCycles);
}

double Panes::writing_cycles(std::uint32_t tiles) const {
    if (grid.writes_segments != 0) {
        return kWrittenPane + 2.0 * grid.lines * (kShortRunCycles + 2 * tiles * kPaneTransfer);
    }
    const std::uint32_t pixels = std::min(grid.segments * grid.segment_outputs, grid.width);
    const double writes = 0.5 * grid.lines * pixels / kSegmentPixels + 3.0 * (pixels == grid.width ? 1 : grid.lines);
    const double copying = grid.stride == 1
                               ? 2.0 * grid.segments * (kShortRunCycles + 2 * tiles * kShortCopyCycles)
                               : grid.segments * kShortRunCycles + pixels * (1 + 2 * tiles) * kPixelCopyCycles;
    return kWrittenPane + grid.lines * copying + writes * (kShortRunCycles + tiles * kPaneTransfer);
}

bool suits_panes(const Geometry& geometry) {
    constexpr std::uint32_t kMostReach = 8;
    const Axis& down = geometry.down;
    const Axis& across = geometry.across;
    if (geometry.taps() == 1 || down.kernel > kMostTapRows || std::max(reach_of(down), reach_of(across)) > kMostReach ||
        down.stride > reach_of(down) + 2) {
        return false;
    }
    // Under a stride, windows are copied pixel by pixel.
    const double least_share = across.stride > 2 ? 0.2 : 0.3;
    return across.output >= least_share * kSegmentPixels * ceil_div(across.output, segment_outputs(across));
}

std::vector<Panes> cuts_into_panes(const Windows& windows, std::uint32_t channels, std::uint32_t most_tile_rows,
                                   const TensorSpec& output) {
    const Geometry& geometry = windows.geometry;
    const std::uint32_t most = 2 * most_tile_rows;
    std::vector<Panes> cuts;
    for (std::uint32_t segments = 1;
         segments <= std::min(most, ceil_div(geometry.across.output, segment_outputs(geometry.across))); ++segments) {
        for (std::uint32_t lines = 1; lines <= std::min(most / segments, geometry.down.output); ++lines) {
            Panes& panes = cuts.emplace_back(cut(windows, channels, lines, segments));
            panes.grid.faces = ceil_div(output.columns(), kFaceSide);
            // Lines that lie together leave their stopover in far fewer writes.
            panes.grid.writes_segments = flag(output.memory.buffer_type == BufferType::L1 && segments == 1 &&
                                              geometry.across.stride == 1 && panes.grid.panes_across > 1);
        }
    }
    return cuts;
}

}  // namespace tilefuse::ops
