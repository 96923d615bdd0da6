#include "ops/conv/filter.h"

#include <algorithm>

namespace tilefuse::ops {

Array Filter::matrix(const Windows& windows, std::uint32_t width) const {
    const Shape shape = weight.shape();
    return {{shape[0], width}, [*this, geometry = windows.geometry, rows = windows.pairs_rows ? 2U : 1U, shape, width] {
                // The column of each channel and tap of the original window.
                const std::uint32_t channels = shape[1] * groups;
                const std::uint32_t group_channels = geometry.group_faces * kFaceSide;
                std::vector<std::uint32_t> columns;
                for (std::uint32_t channel = 0; channel < channels; ++channel) {
                    for (std::uint32_t y = down.lead; y < down.lead + shape[2]; ++y) {
                        for (std::uint32_t x = across.lead; x < across.lead + shape[3]; ++x) {
                            const std::uint32_t tap =
                                y / down.pixels / rows * geometry.across.kernel + x / across.pixels;
                            const std::uint32_t folded =
                                y % down.pixels * down.step + x % across.pixels * across.step + channel * channel_step;
                            const std::uint32_t group = folded / group_channels;
                            columns.push_back(group * geometry.taps() * group_channels +
                                              tap * geometry.faces_of(group) * kFaceSide +
                                              y / down.pixels % rows * kFaceSide + folded % group_channels);
                        }
                    }
                }
                const std::size_t each = columns.size() / groups;
                const Array::Values& values = weight.values();
                Array::Values result(std::size_t{shape[0]} * width);
                for (std::size_t output = 0; output < shape[0]; ++output) {
                    const std::size_t first = output / (shape[0] / groups) * each;
                    for (std::size_t index = 0; index < each; ++index) {
                        result[output * width + columns[first + index] % width] = values[output * each + index];
                    }
                }
                return result;
            }};
}

Array tap_weights(const Array& weight, const std::optional<Array>& bias) {
    const std::uint32_t channels = weight.shape()[0];
    const std::uint32_t taps = weight.shape()[2] * weight.shape()[3];
    return {{taps + 1, channels}, [=] {
                const Array::Values& values = weight.values();
                Array::Values result(std::size_t{taps + 1} * channels);
                for (std::size_t index = 0; index < values.size(); ++index) {
                    result[index % taps * channels + index / taps] = values[index];
                }
                if (bias) {
                    std::ranges::copy(bias->values(), result.end() - channels);
                }
                return result;
            }};
}

}  // namespace tilefuse::ops
