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

Panes cut(const Geometry& geometry, std::uint32_t channels, std::uint32_t lines, std::uint32_t segments) {
    const Axis& down = geometry.down;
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
             pages, room_for(staged_lines, pixels_under(grid), across.input)},
            taps,
            geometry.images * grid.panes_down * grid.panes_across};
}

// Cycles: to start one copy, to find a run of pixels that go together, and to start on a pane.
constexpr double kShortCopyCycles = 13;
constexpr double kShortRunCycles = 50;
constexpr double kPaneCycles = 450;

double fresh_lines(const Panes& panes, bool follows) {
    return follows ? panes.grid.lines * panes.source.down.stride : panes.source.lines;
}

/// The halves of tiles that so many lines touch.
double halves_of(double lines, std::uint32_t pixels, std::uint32_t width, Room room) {
    return room.pitch == width ? lines * width / kSegmentPixels + 1 : lines * (1.0 * pixels / kSegmentPixels + 1);
}

}  // namespace

double Panes::read_bytes(bool follows) const {
    return halves_of(fresh_lines(*this, follows), pixels_under(grid), source.across.input, source.room) *
           kSegmentPages * kPageBytes;
}

double Panes::staging_cycles(std::uint32_t tiles, bool follows) const {
    const double lines = fresh_lines(*this, follows);
    const double halves = read_bytes(follows) / (kSegmentPages * kPageBytes);
    const double reads = (halves + (source.room.pitch == source.across.input ? 1 : lines)) / 2;
    const double runs = lines * (2 * grid.segments + 1.0 / grid.panes_across);
    return kPaneCycles + cost::kRoundTrip + (reads + 2) * (kShortRunCycles + tiles * cost::kTransferIssue) +
           runs * (kShortRunCycles + 2 * tiles * kShortCopyCycles);
}

double Panes::writing_cycles(std::uint32_t tiles) const {
    if (grid.writes_segments != 0) {
        return kPaneCycles + 2.0 * grid.lines * (kShortRunCycles + 2 * tiles * cost::kTransferIssue);
    }
    const std::uint32_t pixels = std::min(grid.segments * grid.segment_outputs, grid.width);
    const double writes = 0.5 * grid.lines * pixels / kSegmentPixels + 3.0 * (pixels == grid.width ? 1 : grid.lines);
    const double copying = grid.stride == 1
                               ? 2.0 * grid.segments * (kShortRunCycles + 2 * tiles * kShortCopyCycles)
                               : grid.segments * kShortRunCycles + pixels * (1 + 2 * tiles) * kShortCopyCycles;
    return kPaneCycles + grid.lines * copying + writes * (kShortRunCycles + tiles * cost::kTransferIssue);
}

bool suits_panes(const Geometry& geometry) {
    constexpr std::uint32_t kMostReach = 8;
    constexpr double kLeastShare = 0.3;
    const Axis& down = geometry.down;
    const Axis& across = geometry.across;
    if (geometry.taps() == 1 || down.kernel > kMostTapRows || std::max(reach_of(down), reach_of(across)) > kMostReach ||
        down.stride > reach_of(down) + 1) {
        return false;
    }
    return across.output >= kLeastShare * kSegmentPixels * ceil_div(across.output, segment_outputs(across));
}

std::vector<Panes> cuts_into_panes(const Geometry& geometry, std::uint32_t channels, std::uint32_t most_tile_rows,
                                   const MemoryConfig& output) {
    const std::uint32_t most = 2 * most_tile_rows;
    std::vector<Panes> cuts;
    for (std::uint32_t segments = 1;
         segments <= std::min(most, ceil_div(geometry.across.output, segment_outputs(geometry.across))); ++segments) {
        for (std::uint32_t lines = 1; lines <= std::min(most / segments, geometry.down.output); ++lines) {
            Panes& panes = cuts.emplace_back(cut(geometry, channels, lines, segments));
            // Lines that lie together leave their stopover in far fewer writes.
            panes.grid.writes_segments = flag(output.buffer_type == BufferType::L1 && segments == 1 &&
                                              geometry.across.stride == 1 && panes.grid.panes_across > 1);
        }
    }
    return cuts;
}

}  // namespace tilefuse::ops
