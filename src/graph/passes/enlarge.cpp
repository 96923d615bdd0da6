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

constexpr std::array kEnlargingOrder{0, 3, 4, 1, 5, 2};

/// From a small image, whose channels go by place within a pixel, to the large one.
Value enlarged(Editor& graph, Value places, std::uint32_t down, std::uint32_t across) {
    const Shape small = graph.shape(places);
    const std::uint32_t channels = small[1] / (down * across);
    const Value apart = reshaped(graph, places, {small[0], down, across, channels, small[2], small[3]});
    return reshaped(
        graph, graph.add("permute", {apart}, {{"dims", std::vector(kEnlargingOrder.begin(), kEnlargingOrder.end())}}),
        {small[0], channels, small[2] * down, small[3] * across});
}

/// The two factors, if x is made so, or is such an image plus a constant.
std::optional<std::pair<std::uint32_t, std::uint32_t>> factors_of(const Editor& graph, Value x) {
    if (const Node* sum = graph.made_by(x, "add"); sum != nullptr && graph[sum->operand(1)].constant) {
        return graph.shape(sum->operand(0)) == graph.shape(x) ? factors_of(graph, sum->operand(0)) : std::nullopt;
    }
    const Node* joining = graph.made_by(x, "reshape");
    const Node* order = joining != nullptr ? graph.made_by(joining->operand(0), "permute") : nullptr;
    if (order == nullptr || !std::ranges::equal(graph.use_of(*order).integers("dims"), kEnlargingOrder)) {
        return std::nullopt;
    }
    const Shape& apart = graph.shape(order->result());
    const bool is_image = graph.shape(x) == Shape{apart[0], apart[1], apart[2] * apart[3], apart[4] * apart[5]};
    return is_image ? std::optional(std::pair(apart[3], apart[5])) : std::nullopt;
}

/// A filter of one tap for each place, with zeros between them.
ops::Array for_each_place(const ops::Array& weight, std::uint32_t places) {
    const std::uint32_t outputs = weight.shape()[0];
    const std::uint32_t inputs = weight.shape()[1];
    ops::Array::Values values(weight.size() * places * places);
    for (std::size_t row = 0; row < std::size_t{outputs} * places; ++row) {
        std::copy_n(&weight.values()[row % outputs * inputs], inputs, &values[(row * places + row / outputs) * inputs]);
    }
    return {{outputs * places, inputs * places, 1, 1}, std::move(values)};
}

MaybeValue bias_for_places(Editor& graph, const Node& conv, std::uint32_t places) {
    const MaybeValue bias = conv.operands[ops::kBiasOperand];
    return bias ? MaybeValue(graph.constant(repeated(*graph[*bias].constant, places))) : std::nullopt;
}

/// A 1x1 convolution to so few channels that all places fit one tile reads the small image too.
void convolve_places(Editor& graph, const Node& conv) {
    const auto factors = factors_of(graph, conv.operand(0));
    const Shape large = graph.shape(conv.operand(0));
    if (!factors || graph.shape(conv.result())[1] * factors->first * factors->second > kTileSide) {
        return;
    }
    const auto [down, across] = *factors;
    const Shape small{large[0], large[1] * down * across, large[2] / down, large[3] / across};
    const Value apart = reshaped(graph, conv.operand(0), {large[0], large[1], small[2], down, small[3], across});
    const Value x = reshaped(graph, graph.add("permute", {apart}, {{"dims", {0, 3, 5, 1, 2, 4}}}), small);
    const Value weight = graph.constant(for_each_place(*graph[conv.operand(1)].constant, down * across));
    const Value places = graph.add("conv2d", {x, weight, bias_for_places(graph, conv, down * across)}, conv.options);
    graph.replace(conv.result(), enlarged(graph, places, down, across));
}

}  // namespace

void convolve_before_enlarging(Editor& graph, const Node& conv) {
    const Node* resize = graph.made_alone_by(conv.operand(0), "resize");
    const ops::Use use = graph.use_of(conv);
    const auto all_are_one = [&](std::string_view name) {
        return std::ranges::count(use.numbers(name), 1) == std::ssize(use.numbers(name));
    };
    const Shape& weight = use.shape(1);
    if (is_pointwise(use) && is_plain(graph, conv)) {
        return convolve_places(graph, conv);
    }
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
    // Only whole tiles of channels, or very few, are put in order quickly.
    if (weight[0] % kTileSide == 0 || weight[0] * count <= kTileSide) {
        const Value small = graph.constant(small_weight(*graph[conv.operand(1)].constant, down, across));
        const Value places =
            graph.add("conv2d", {resize->operand(0), small, bias_for_places(graph, conv, count)}, conv.options);
        graph.replace(conv.result(), enlarged(graph, places, down.factor, across.factor));
    }
}

}  // namespace tilefuse::graph
