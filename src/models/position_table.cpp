#include "models/position_table.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilefuse::models {
namespace {

struct Tap {
    std::size_t index;
    double weight;
};

/// Keys' cubic kernel, with PyTorch's slope.
double cubic(double distance) {
    constexpr double kSlope = -0.75;
    return distance <= 1 ? ((kSlope + 2) * distance - (kSlope + 3)) * distance * distance + 1
                         : kSlope * (((distance - 5) * distance + 8) * distance - 4);
}

/// The four samples that make position `index` of `to` along an axis of `from`. The edges repeat.
std::array<Tap, 4> taps_for(std::uint32_t index, std::uint32_t from, std::uint32_t to) {
    const double centre = (index + 0.5) * from / to - 0.5;
    double position = std::floor(centre) - 1;
    std::array<Tap, 4> taps{};
    for (Tap& tap : taps) {
        tap = {static_cast<std::size_t>(std::clamp(position, 0.0, from - 1.0)), cubic(std::abs(position - centre))};
        position += 1;
    }
    return taps;
}

}  // namespace

std::vector<float> resample_bicubic(std::span<const float> table, ImageSize from, ImageSize to, std::size_t channels) {
    std::vector<float> result(channels * to.height * to.width);
    float* target = result.data();
    for (std::uint32_t y = 0; y < to.height; ++y) {
        for (std::uint32_t x = 0; x < to.width; ++x, target += channels) {
            for (const Tap& row : taps_for(y, from.height, to.height)) {
                for (const Tap& column : taps_for(x, from.width, to.width)) {
                    const float* source = &table[(row.index * from.width + column.index) * channels];
                    const auto weight = static_cast<float>(row.weight * column.weight);
                    for (std::size_t channel = 0; channel < channels; ++channel) {
                        target[channel] += weight * source[channel];
                    }
                }
            }
        }
    }
    return result;
}

}  // namespace tilefuse::models
