// A convolution's weight, laid out for the program that applies it.
#pragma once

#include <optional>

#include "ops/windows/geometry.h"
#include "tilefuse/ops/array.h"

namespace tilefuse::ops {

struct Filter {
    /// So many neighbours along an axis have become channels of one pixel.
    struct Fold {
        std::uint32_t pixels = 1;
        std::uint32_t lead = 0;  ///< of them in the first folded tap, before the window starts
        std::uint32_t step = 0;  ///< from one to the next, among the folded channels
    };

    Array weight;  ///< `[outputs, C / groups, height, width]`
    std::uint32_t groups = 1;
    Fold down = {};
    Fold across = {};
    std::uint32_t channel_step = 1;

    /// `[outputs, width]`, with K in the order of the windows of the folded image. It has zeros between groups. A
    /// `width` that is a part of K gives each output the part that holds its group.
    Array matrix(const Windows& windows, std::uint32_t width) const;
};

/// A depthwise weight as `[taps + 1, C]`, with the bias in the last row.
Array tap_weights(const Array& weight, const std::optional<Array>& bias);

}  // namespace tilefuse::ops
