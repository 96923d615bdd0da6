#include "ops/resize/taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilefuse::ops {
namespace {

using Filter = AxisResize::Filter;

double reach_of(const AxisResize& axis) { return axis.stretch * (axis.filter == Filter::Cubic ? 2 : 1); }

/// The triangle, or Keys' piecewise cubic.
double filter_at(const AxisResize& axis, double distance) {
    const double x = std::abs(distance) / axis.stretch;
    if (axis.filter == Filter::Linear) {
        return std::max(1 - x, 0.0);
    }
    const double a = axis.cubic_coefficient;
    return x < 1 ? (x - 1) * ((a + 2) * x * x - x - 1) : x < 2 ? a * (x - 1) * (x - 2) * (x - 2) : 0;
}

std::vector<Tap> area_taps(const AxisResize& axis, std::uint64_t at) {
    const std::uint64_t first = at * axis.input / axis.output;
    const std::uint64_t end = ((at + 1) * axis.input + axis.output - 1) / axis.output;
    std::vector<Tap> taps;
    for (std::uint64_t position = first; position < end; ++position) {
        taps.push_back({static_cast<std::uint32_t>(position), 1 / static_cast<float>(end - first)});
    }
    return taps;
}

std::vector<Tap> taps_around(const AxisResize& axis, double centre) {
    const double last = axis.input - 1.0;
    if (std::isnan(centre)) {
        return {};
    }
    const auto nearest = [&](double position) { return static_cast<std::uint32_t>(std::clamp(position, 0.0, last)); };
    const double reach = reach_of(axis);
    if (axis.filter == Filter::Nearest || centre <= -reach || centre >= last + reach) {
        return {{nearest(centre)}};
    }
    const std::uint32_t first = nearest(std::floor(centre - reach));
    std::vector<double> weights(nearest(std::ceil(centre + reach)) - first + 1);
    for (auto index = static_cast<std::int64_t>(std::floor(centre - reach)) + 1;
         static_cast<double>(index) < centre + reach; ++index) {
        const auto position = static_cast<double>(index);
        if (!axis.excludes_outside || nearest(position) == position) {
            weights[nearest(position) - first] += filter_at(axis, position - centre);
        }
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<Tap> taps;
    for (std::uint32_t index = 0; index < weights.size(); ++index) {
        if (weights[index] != 0) {
            taps.push_back({first + index, static_cast<float>(weights[index] / sum)});
        }
    }
    return taps;
}

}  // namespace

std::uint64_t AxisResize::most_taps() const {
    if (filter == Filter::Area) {
        return input / output + 2;
    }
    return filter == Filter::Nearest ? 1 : static_cast<std::uint64_t>(std::min(std::ceil(2 * reach_of(*this)), 0x1p32));
}

Taps taps_of(const AxisResize& axis) {
    Taps taps;
    taps.reserve(axis.output);
    for (std::uint32_t at = 0; at < axis.output; ++at) {
        taps.push_back(axis.filter == Filter::Area ? area_taps(axis, at)
                                                   : taps_around(axis, axis.coordinate(static_cast<float>(at))));
    }
    return taps;
}

}  // namespace tilefuse::ops
