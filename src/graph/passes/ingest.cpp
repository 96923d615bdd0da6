#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/passes/passes.h"
#include "ops/ingest/image_rows.h"

namespace tilefuse::graph {
namespace {

/// A convolution's input as a uint8 input's pixels, normalised.
struct Pixels {
    Value bytes;
    /// The last three axes of `bytes` that are its channels, lines and columns, as 0 to 2.
    ops::Axes order = {0, 1, 2};
    ops::Normalisation normalisation = {};
};

Shape last_three(const Shape& shape) {
    return {shape.end() - std::min<std::ptrdiff_t>(3, std::ssize(shape)), shape.end()};
}

/// Takes in one more node, going back from the convolution. Returns whether it could.
bool step_back(const Editor& graph, const Node& node, Pixels& pixels) {
    const Shape& shape = graph.shape(node.result());
    const std::size_t first_axis = shape.size() - 3;
    pixels.bytes = node.operand(0);
    if (node.operation == "reshape" || node.operation == "cast") {
        return last_three(graph.shape(pixels.bytes)) == last_three(shape);
    }
    if (node.operation == "permute") {
        const ops::Use use = graph.use_of(node);
        ops::Axes dims;
        std::ranges::transform(use.integers("dims"), std::back_inserter(dims),
                               [&](std::int64_t dim) { return use.axis(dim, shape.size()); });
        for (std::uint32_t& axis : pixels.order) {
            axis = static_cast<std::uint32_t>(dims[first_axis + axis] - first_axis);
        }
        return std::ranges::is_sorted(std::span(dims).first(first_axis)) && std::ranges::max(pixels.order) < 3;
    }
    // Integers wrap round, which is no scaling.
    if (!is_arithmetic(node) || graph[node.result()].type != ElementType::Float) {
        return false;
    }
    const std::size_t index = graph[node.operand(0)].constant ? 1 : 0;
    const std::optional<Affine> change = affine_of(graph, node, index);
    if (!change || !(change->is_scalar() || change->axis == first_axis + pixels.order[0])) {
        return false;
    }
    pixels.bytes = node.operand(index);
    auto& [means, deviations] = pixels.normalisation;
    for (std::size_t channel = 0; channel < ops::kRgbChannels; ++channel) {
        const double amount = change->amounts.values()[channel % change->amounts.size()];
        means[channel] = change->scales ? means[channel] / amount : means[channel] - amount;
        deviations[channel] /= change->scales ? amount : 1;
    }
    return true;
}

std::optional<Pixels> pixels_behind(const Editor& graph, Value x) {
    Pixels pixels{x};
    while (const Node* node = graph[pixels.bytes].producer) {
        if (!graph.has_one_user(pixels.bytes) || !step_back(graph, *node, pixels)) {
            return std::nullopt;
        }
    }
    const auto port = std::ranges::find(graph.inputs, pixels.bytes, &Editor::Port::value);
    const bool is_image = port != graph.inputs.end() && port->holds_bytes && ops::is_possible(pixels.normalisation);
    return is_image ? std::optional(pixels) : std::nullopt;
}

/// A convolution folds its stride into its channels, and square patches of that side lie so already.
std::uint32_t patch_size_for(const ops::Use& conv) {
    const Shape& image = conv.shape(0);
    const std::vector<std::uint32_t> strides = conv.counts("stride", 2);
    const std::uint32_t side = strides[0];
    const bool folds = side == strides[1] && side <= std::min(conv.shape(1)[2], conv.shape(1)[3]) &&
                       conv.counts("dilation", 2) == std::vector{1U, 1U} &&
                       conv.get<std::string>("padding_mode", "a word") == "zeros";
    return folds && image[2] % side == 0 && image[3] % side == 0 ? side : 1;
}

}  // namespace

void ingest_image(Editor& graph, const Node& conv, const Precisions& precisions) {
    const Value x = conv.operand(0);
    const Shape shape = graph.shape(x);
    const std::optional<Pixels> pixels = shape[1] == ops::kRgbChannels ? pixels_behind(graph, x) : std::nullopt;
    if (!pixels) {
        return;
    }
    const auto permuted = [&](Value value, const Shape& as, const ops::Axes& dims) {
        return graph.add("permute", {reshaped(graph, value, as)}, {{"dims", dims}});
    };
    const auto [images, height, width] = std::tuple(shape[0], shape[2], shape[3]);
    const Shape stored = last_three(graph.shape(pixels->bytes));
    const ops::Axes& order = pixels->order;
    const Value lines = permuted(pixels->bytes, {images, stored[0], stored[1], stored[2]},
                                 {0, 1 + order[1], 1 + order[2], 1 + order[0]});

    const std::uint32_t side = patch_size_for(graph.use_of(conv));
    ops::Options options = ops::options_of(pixels->normalisation, std::nullopt);
    options["patch_size"] = side;
    options["dtype"] = precisions.is_precise(conv) ? DataFormat::Float32 : DataFormat::Float16_b;
    const Value patches =
        graph.add("image_to_patches", {reshaped(graph, lines, {images * height, width * ops::kRgbChannels})}, options);
    const Shape cut{images, height / side, width / side, side, side, ops::kRgbChannels};
    graph.replace(x, reshaped(graph, permuted(patches, cut, {0, 5, 1, 3, 2, 4}), shape));
}

}  // namespace tilefuse::graph
