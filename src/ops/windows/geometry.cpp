#include "ops/windows/geometry.h"

#include <algorithm>

#include "ops/common/builder.h"

namespace tilefuse::ops {
namespace {

using contract::windows::Axis;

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

}  // namespace

double Windows::tile_cycles() const {
    constexpr double kRunCycles = 70;
    constexpr double kCopyCycles = 18;
    // A run ends with a face of either side, and with a line.
    const double stride = geometry.across.stride;
    const double runs = 2 + 2 * std::min<double>(stride, kFaceSide) + 1.5 * kTileSide / geometry.across.output;
    const double tiles = std::min(geometry.group_faces, geometry.faces) / 2.0;
    return runs * kRunCycles / tiles + 2 * (stride == 1 ? runs : kTileSide) * kCopyCycles;
}

std::uint32_t Windows::size_cache(DataFormat format, std::uint32_t most_bytes) {
    const Axis& down = geometry.down;
    const Axis& across = geometry.across;
    // From the first tap of a few tile rows' first pixel to the last tap of their last.
    constexpr std::uint64_t kPixels = 4 * kTileSide;
    const std::uint64_t lines = std::uint64_t{down.kernel - 1} * down.dilation + kPixels / across.output * down.stride;
    const std::uint64_t reach = (lines + down.stride - 1) * across.input + kPixels * across.stride + across.kernel;
    const std::uint64_t span =
        std::min(reach, std::uint64_t{geometry.images} * down.input * across.input) / kTileSide + 2;
    const std::uint64_t most =
        std::min(most_bytes / (geometry.slot_tiles() * tile_bytes(format)), contract::kMostCacheSlots);
    auto slots = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(span * geometry.groups() / bundles, 1, std::max<std::uint64_t>(most, 1)));
    // Lines are often a power of two apart, and must not all meet in one slot.
    slots -= slots < span && slots % 2 == 0 ? 1 : 0;
    geometry.cache_slots = slots;
    geometry.group_shift = static_cast<std::uint32_t>(span % slots);
    return slots * geometry.slot_tiles();
}

bool Windows::are_pixels() const {
    return std::ranges::all_of(std::array{geometry.down, geometry.across}, [](const Axis& axis) {
        return axis.kernel == 1 && axis.padding == 0 && axis.output == axis.input &&
               (axis.stride == 1 || axis.input == 1);
    });
}

bool Windows::operator==(const Windows& other) const {
    return words_of(geometry) == words_of(other.geometry) && bundles == other.bundles;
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
