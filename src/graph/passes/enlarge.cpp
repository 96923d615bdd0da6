// A 3x3 convolution of an image that has just been enlarged by whole factors is a 3x3 convolution of the image itself,
// with outputs for each place within an enlarged pixel. That takes as many products, but the large image is never made.
#include <algorithm>
#include <array>
#include <cmath>

#include "graph/passes/passes.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

constexpr std::uint32_t kTaps = 3;
constexpr std::uint32_t kMostFactor = 4;

/// One axis of the resize.
struct Enlargement {
    std::uint32_t factor = 0;
    bool is_linear = false;

    /// The share that the small image's pixel under `small_tap` has in the large one's under `tap`.
    float share(std::uint32_t place, std::uint32_t tap, std::uint32_t small_tap) const {
        const double at = (place + tap - 0.5) / factor + 1;
        return static_cast<float>(is_linear ? std::max(0.0, 1 - std::abs(at - 0.5 - small_tap))
                                            : std::floor(at) == small_tap);
    }
};

/// Those of the height and the width, if the borders come out the same: a linear resize repeats the image's edge.
std::optional<std::array<Enlargement, 2>> enlargements_of(const ops::Use& resize, const Shape& to, bool repeats_edge) {
    const auto word = [&](std::string_view name) { return resize.get<std::string>(name, "a word"); };
    const Shape& from = resize.shape(0);
    const bool is_centred = word("coordinates") == "half_pixel" || word("coordinates") == "pytorch_half_pixel";
    const bool is_linear = word("mode") == "linear" && is_centred && repeats_edge;
    const bool is_nearest =
        word("mode") == "nearest" && word("coordinates") == "asymmetric" && word("rounding") == "floor";
    const std::vector<double>& scales = resize.numbers("scales");
    std::array<Enlargement, 2> axes;
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
        const std::uint32_t factor = to[axis] / from[axis];
        const bool fits = axis < 2 ? factor == 1 : factor > 1 && factor <= kMostFactor;
        if (!fits || to[axis] != factor * from[axis] || scales[axis % scales.size()] != factor) {
            return std::nullopt;
        }
        axes.at(axis % 2) = {factor, is_linear};
    }
    return is_linear || is_nearest ? std::optional(axes) : std::nullopt;
}

/// By place within a pixel, and then as `weight`.
ops::Array small_weight(const ops::Array& weight, Enlargement down, Enlargement across) {
    Shape shape = weight.shape();
    shape[0] *= down.factor * across.factor;
    return {shape, [=] {
                constexpr std::uint32_t kWindow = kTaps * kTaps;
                ops::Array::Values values(ops::element_count(shape));
                for (std::uint32_t place = 0; place < down.factor * across.factor; ++place) {
                    float* const own = &values[place * weight.size()];
                    for (std::uint32_t pair = 0; pair < kWindow * kWindow; ++pair) {
                        const auto [tap, small] = std::pair(pair / kWindow, pair % kWindow);
                        const float share = down.share(place / across.factor, tap / kTaps, small / kTaps) *
                                            across.share(place % across.factor, tap % kTaps, small % kTaps);
                        for (std::size_t first = 0; share != 0 && first < weight.size(); first += kWindow) {
                            own[first + small] += share * weight.values()[first + tap];
                        }
                    }
                }
                return values;
            }};
}

ops::Array repeated(const ops::Array& bias, std::uint32_t times) {
    ops::Array::Values values;
    for (std::uint32_t time = 0; time < times; ++time) {
        values.insert(values.end(), bias.values().begin(), bias.values().end());
    }
    return {{bias.shape().front() * times}, std::move(values)};
}

}  // namespace

void convolve_before_enlarging(Editor& graph, const Node& conv) {
    const Node* resize = graph.made_by(conv.operand(0), "resize");
    const ops::Use use = graph.use_of(conv);
    const auto all_are_one = [&](std::string_view name) {
        return std::ranges::count(use.numbers(name), 1) == std::ssize(use.numbers(name));
    };
    const Shape& weight = use.shape(1);
    if (resize == nullptr || weight[2] != kTaps || weight[3] != kTaps ||
        !std::ranges::all_of(std::array{"stride", "dilation", "padding", "groups"}, all_are_one) ||
        !is_plain(graph, conv) || graph.has_integers({resize->operand(0)})) {
        return;
    }
    const auto axes = enlargements_of(graph.use_of(*resize), use.shape(0),
                                      use.get<std::string>("padding_mode", "a word") == "replicate");
    if (!axes) {
        return;
    }
    const auto [down, across] = *axes;
    const std::uint32_t count = down.factor * across.factor;
    // Only whole tiles of channels, or very few, are put in order quickly. Those few are also worth it where the large
    // image is made anyway.
    if (weight[0] * count > kTileSide && (weight[0] % kTileSide != 0 || !graph.has_one_user(conv.operand(0)))) {
        return;
    }
    const Shape small = graph.shape(resize->operand(0));
    const MaybeValue bias = conv.operands[ops::kBiasOperand];
    const Value places =
        graph.add("conv2d",
                  {resize->operand(0), graph.constant(small_weight(*graph[conv.operand(1)].constant, down, across)),
                   bias ? MaybeValue(graph.constant(repeated(*graph[*bias].constant, count))) : std::nullopt},
                  conv.options);
    const Value apart = reshaped(graph, places, {small[0], down.factor, across.factor, weight[0], small[2], small[3]});
    const Value ordered = graph.add("permute", {apart}, {{"dims", {0, 3, 4, 1, 5, 2}}});
    graph.replace(conv.result(), reshaped(graph, ordered, graph.shape(conv.result())));
}

}  // namespace tilefuse::graph
