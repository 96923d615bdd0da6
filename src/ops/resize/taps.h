// Which positions of an axis each position of the resized axis is made from, and with what weights.
#pragma once

#include <cstdint>
#include <functional>

#include "ops/resample/axis.h"

namespace tilefuse::ops {

struct AxisResize {
    enum class Filter : std::uint8_t { Nearest, Linear, Cubic, Area };

    std::uint32_t input = 0;
    std::uint32_t output = 0;
    Filter filter = Filter::Nearest;
    /// Where a position of the output lies in the input: for Nearest a whole number, and NaN if it is to be left out.
    /// It is an fp32 number because PyTorch's and ONNX Runtime's are, and that decides which of two pixels is nearer.
    std::function<float(float)> coordinate = {};
    /// How many times as wide as usual the filter is, against aliasing.
    double stretch = 1;
    double cubic_coefficient = -0.75;
    /// Whether taps outside the axis are dropped, or else read its edge.
    bool excludes_outside = false;

    /// No position has more taps.
    std::uint64_t most_taps() const;
};

/// The weights are not zero, and add up to 1.
Taps taps_of(const AxisResize& axis);

}  // namespace tilefuse::ops
