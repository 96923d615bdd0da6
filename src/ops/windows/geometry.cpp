#include "ops/windows/geometry.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "ops/common/builder.h"
#include "ops/common/cost.h"

namespace tilefuse::ops {
namespace {

using contract::windows::Axis;
using contract::windows::Batch;
using contract::windows::Geometry;
using contract::windows::kMostBatchTaps;

/// Of a side with its padding, and so of a window's reach. Positions then fit the kernels' signed words.
constexpr std::uint64_t kMaxSide = 1U << 30;
constexpr std::uint64_t kMaxTaps = 1U << 20;

Axis axis_of(const Checks& check, Axis axis, std::uint32_t after, bool rounds_up) {
    const std::uint64_t padded = std::uint64_t{axis.padding} + axis.input + after;
    const std::uint64_t reach = std::uint64_t{axis.kernel - 1} * axis.dilation + 1;
    check.that(std::max<std::uint64_t>(padded, axis.stride) <= kMaxSide,
               "a side with its padding, and a stride, may be at most {}, but are {} and {}", kMaxSide, padded,
               axis.stride);
    const std::uint64_t slack = rounds_up ? axis.stride - 1 : 0;
    check.that(reach <= padded + slack, "a window that spans {} pixels does not fit a side of {} with its padding",
               reach, padded);
    axis.output = static_cast<std::uint32_t>((padded + slack - reach) / axis.stride + 1);
    if (rounds_up && std::uint64_t{axis.output - 1} * axis.stride >= axis.input + axis.padding) {
        --axis.output;
    }
    return axis;
}

/// The most pixels that the geometry's batch may take, wherever in the image it starts.
std::uint64_t staged_pixels(const Geometry& geometry) {
    const Batch& batch = geometry.batch;
    const std::uint64_t reach = std::uint64_t{batch.tap_columns - 1} * batch.pixel_step;
    const std::uint32_t line_ends = ceil_div(batch.pixels - 1, geometry.across.output);
    const std::uint64_t tap_row = batch.pixels + (line_ends + 1) * reach;
    const std::uint64_t more_lines = (ceil_div(line_ends, geometry.down.output) + 1) * (batch.tap_rows - 1);
    const std::uint64_t shared = tap_row + more_lines * (geometry.across.output + reach);
    // The last pixels of a strip may be too few to share lines.
    return std::max(batch.tap_rows * tap_row, geometry.shares_lines(batch.pixels) ? shared : 0);
}

// Cycles: to start one copy, to find a run of pixels that go together, and to start on a line.
constexpr double kCopyCycles = 24;
constexpr double kRunCycles = 60;
constexpr double kLineCycles = 120;

}  // namespace

double Windows::staging_cycles() const {
    const Axis& across = geometry.across;
    const double faces = std::min(geometry.group_faces, geometry.faces);
    const double phases = std::min(across.kernel, across.stride / std::gcd(across.stride, across.dilation));
    const double lines = 1 + static_cast<double>(kTileSide) / across.output;
    // A run ends with a face of the image and with a line, whose border is one more.
    const double runs = 2 * std::min<double>(across.stride, kFaceSide) + 2 * lines - 1;
    const double copies = across.stride == 1 ? runs : kTileSide + lines;
    const double shared = geometry.shares_lines(kTileSide) ? (lines + geometry.down.kernel - 1) / lines : INFINITY;
    const double fetching = across.stride * faces / 2 * cost::kTransferIssue;
    return (phases * (lines * kLineCycles + runs * kRunCycles + copies * faces * kCopyCycles) + fetching) *
           std::min(shared / geometry.down.kernel, 1.0);
}

Windows::TileCycles Windows::tile_cycles() const {
    const double tiles = std::min(geometry.group_faces, geometry.faces) / 2.0;
    const double width = geometry.across.output;
    const double runs = 2 + (geometry.across.output % kFaceSide == 0 ? 0 : kTileSide / width);
    return {staging_cycles() / (geometry.across.kernel * tiles), runs * kCopyCycles * (2 + 1 / tiles)};
}

std::uint32_t Windows::size_batch(DataFormat format, std::uint32_t most_bytes) {
    const Axis& across = geometry.across;
    const std::uint32_t common = std::gcd(across.stride, across.dilation);
    Batch& batch = geometry.batch;
    batch = {.pixels = 4 * kTileSide, .column_step = across.stride / common, .pixel_step = across.dilation / common};
    // Taps that are further apart than a tile's rows share no pixels.
    const std::uint32_t most_columns = batch.pixel_step < kTileSide ? kMostBatchTaps : 1;
    batch.tap_columns = std::min(ceil_div(across.kernel, batch.column_step), most_columns);
    batch.tap_rows = std::min(geometry.down.kernel, kMostBatchTaps / batch.tap_columns);
    const auto tiles = [&] {
        const std::uint64_t face_rows = staged_pixels(geometry) * std::min(geometry.group_faces, geometry.faces);
        return ceil_div(static_cast<std::uint32_t>(face_rows), 2 * kTileSide);
    };
    for (const auto& [size, least] :
         {std::pair(&batch.pixels, kTileSide), std::pair(&batch.tap_rows, 1U), std::pair(&batch.tap_columns, 1U)}) {
        while (*size > least && tiles() > most_bytes / tile_bytes(format)) {
            *size = ceil_div(*size, 2U);
        }
    }
    batch.staged_pixels = static_cast<std::uint32_t>(staged_pixels(geometry));
    return batch.tiles = tiles();
}

std::uint32_t Windows::size_cache(DataFormat format, std::uint32_t most_bytes) {
    const Axis& down = geometry.down;
    const Axis& across = geometry.across;
    // From the first tap of a few tile rows' first pixel to the last tap of their last.
    constexpr std::uint64_t kPixels = 8 * kTileSide;
    const std::uint64_t lines = std::uint64_t{down.kernel - 1} * down.dilation + kPixels / across.output * down.stride;
    const std::uint64_t reach = (lines + down.stride - 1) * across.input + kPixels * across.stride + across.kernel;
    const std::uint64_t span =
        std::min(reach, std::uint64_t{geometry.images} * down.input * across.input) / kTileSide + 2;
    const std::uint64_t most =
        std::min(most_bytes / (geometry.slot_tiles() * tile_bytes(format)), contract::kMostCacheSlots);
    auto slots = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(span * geometry.groups() / bundles, 1, std::max<std::uint64_t>(most, 1)));
    if (slots < span) {
        // The lines under a window, and the next, should then lie as far apart in the cache as they can.
        const double line_tiles = static_cast<double>(across.input) * down.dilation / kTileSide;
        const auto least_distance = [&](std::uint32_t count) {
            double distance = count;
            for (std::uint32_t line = 1; line <= std::min(down.kernel, count); ++line) {
                distance = std::min(distance, std::abs(std::remainder(line * line_tiles, count)));
            }
            return distance;
        };
        slots = std::ranges::max(std::views::iota(slots / 2 + 1, slots + 1), {}, least_distance);
        geometry.group_shift = std::max(static_cast<std::uint32_t>(least_distance(slots)) / geometry.groups(), 1U);
    } else {
        geometry.group_shift = static_cast<std::uint32_t>(span % slots);
    }
    geometry.cache_slots = slots;
    return slots * geometry.slot_tiles() + 1;
}

bool Windows::are_pixels() const {
    return std::ranges::all_of(std::array{geometry.down, geometry.across}, [](const Axis& axis) {
        return axis.kernel == 1 && axis.padding == 0 && axis.output == axis.input &&
               (axis.stride == 1 || axis.input == 1);
    });
}

bool Windows::operator==(const Windows& other) const {
    return words_of(geometry) == words_of(other.geometry) && bundles == other.bundles && are_panes == other.are_panes &&
           pairs_rows == other.pairs_rows;
}

Borders borders_of(const Use& use) {
    if (use.numbers("padding").size() == 4) {
        const std::vector<std::uint32_t> sides = use.counts("padding", 4, 0);
        return {{{sides[0], sides[2]}, {sides[1], sides[3]}}};
    }
    const std::vector<std::uint32_t> both = use.counts("padding", 2, 0);
    return {{{both[0], both[0]}, {both[1], both[1]}}};
}

Windows windows_of(const Use& use, const std::vector<std::uint32_t>& kernel, const std::vector<std::uint32_t>& stride,
                   const std::vector<std::uint32_t>& dilation, const Borders& borders, bool rounds_up) {
    const Shape& shape = use.shape(0);
    use.check().that(shape.size() == 4, "the input must have shape [N, C, H, W], but has {}", shape);
    use.check().that(element_count(kernel) <= kMaxTaps, "a window may have at most {} taps, but is {}", kMaxTaps,
                     kernel);
    const auto axis = [&](std::size_t index) {
        return axis_of(use.check(),
                       {shape[2 + index], 0, kernel[index], stride[index], dilation[index], borders.at(index)[0]},
                       borders.at(index)[1], rounds_up);
    };
    return {{.down = axis(0), .across = axis(1), .images = shape[0]}};
}

Shape output_shape(const Windows& windows, std::uint32_t channels) {
    return {windows.geometry.images, channels, windows.geometry.down.output, windows.geometry.across.output};
}

}  // namespace tilefuse::ops
