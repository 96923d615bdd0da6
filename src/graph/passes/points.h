// Some of a tensor's elements, followed through the nodes that only move or broadcast them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::graph {

/// For each axis, how far apart its neighbours lie.
using Strides = std::vector<std::uint32_t>;

Strides strides_of(const Shape& shape);
/// Of an operand that is broadcast to a shape of that rank: 0 along the axes that it lacks.
Strides broadcast_strides(const Shape& operand, std::size_t rank);

/// A matrix of a row-major tensor's elements, with a row for each point and a column for each channel. Element (i, c)
/// is at `offsets[i] + c * stride`, so a reshape changes nothing.
struct Points {
    std::vector<std::uint32_t> offsets;
    std::uint32_t channels = 1;
    std::uint32_t stride = 0;

    /// The axis of a tensor of that shape which the channels are, if they are several and are one axis.
    std::optional<std::size_t> channel_axis(const Shape& shape) const;
    /// The same coordinates in a tensor that has other strides. Nothing if the channels are no axis of `shape`.
    std::optional<Points> moved(const Shape& shape, const Strides& strides) const;

    bool operator==(const Points&) const = default;
};

}  // namespace tilefuse::graph
