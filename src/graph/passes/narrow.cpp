// Two convolutions with no function between them are one. That saves work if the second makes few channels.
#include <algorithm>

#include "graph/passes/passes.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

using ops::Array;
using ops::kBiasOperand;

/// `outer`, whose rows have a number for each of `inner`'s, times that. Those are its positions along `axis`.
Array product_of(const Array& outer, const Array& inner, std::size_t axis = 0) {
    Shape shape = inner.shape();
    const std::size_t count = std::exchange(shape[axis], outer.shape().front());
    const std::size_t width = ops::element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
    std::vector<double> sums(ops::element_count(shape));
    for (std::size_t row = 0; row < sums.size() / width; ++row) {
        for (std::size_t term = 0; term < count; ++term) {
            const double factor = outer.values()[row % shape[axis] * count + term];
            const float* values = &inner.values()[(row / shape[axis] * count + term) * width];
            std::transform(values, values + width, &sums[row * width], &sums[row * width],
                           [&](float value, double sum) { return sum + factor * value; });
        }
    }
    return {shape, Array::Values(sums.begin(), sums.end())};
}

/// Whether only 1x1 convolutions read x, which together make fewer channels than it has, and at most a tile of them.
bool ends_in_few_channels(const Editor& graph, Value x) {
    std::uint32_t channels = 0;
    for (const Node* user : graph[x].users) {
        if (user->operation != "conv2d" || !is_pointwise(graph.use_of(*user)) || !is_plain(graph, *user)) {
            return false;
        }
        channels += graph.shape(user->result())[1];
    }
    return graph[x].output_uses == 0 && channels <= kTileSide && channels < graph.shape(x)[1];
}

/// `last` of a term, which is a constant or a convolution. `shift` is added to the latter.
Value narrowed(Editor& graph, const Node& last, Value term, std::optional<Array> shift) {
    const Array weight = *graph[last.operand(1)].constant;
    if (const std::optional<Array> constant = graph[term].constant) {
        return graph.constant(product_of(weight, *constant, 1));
    }
    const Node& conv = *graph[term].producer;
    Array::Values bias = shift ? shift->values() : Array::Values(weight.shape().front());
    if (const MaybeValue own = conv.operands[kBiasOperand]) {
        std::ranges::transform(bias, product_of(weight, *graph[*own].constant).values(), bias.begin(), std::plus());
    }
    const Value filter = graph.constant(product_of(weight, *graph[conv.operand(1)].constant));
    Node& both = graph.add_node("conv2d", {conv.operand(0), filter, graph.constant({{weight.shape().front()}, bias})},
                                conv.options);
    both.origins = conv.origins;
    return both.result();
}

void narrow(Editor& graph, const Node& last, const Precisions& precisions) {
    const Value x = last.operand(0);
    const Node* sum = graph.made_by(x, "add");
    const std::vector<MaybeValue> terms = sum != nullptr ? sum->operands : std::vector<MaybeValue>{x};
    const auto is_convolved = [&](const MaybeValue& term) {
        const Node* conv = graph.made_by(*term, "conv2d");
        return conv != nullptr && (term == x || graph.has_one_user(*term)) && is_plain(graph, *conv) &&
               graph.use_of(*conv).integer("groups") == 1 && precisions.of(*conv) == precisions.of(last);
    };
    const auto can_narrow = [&](const MaybeValue& term) {
        return graph.shape(*term) == graph.shape(x) && (graph[*term].constant || is_convolved(term));
    };
    if (!std::ranges::all_of(terms, can_narrow) || std::ranges::none_of(terms, is_convolved) ||
        !ends_in_few_channels(graph, x)) {
        return;
    }
    const MaybeValue bias = last.operands[kBiasOperand];
    std::optional<Array> shift = bias ? graph[*bias].constant : std::nullopt;
    MaybeValue total;
    for (const MaybeValue& term : terms) {
        const Value own =
            narrowed(graph, last, *term, graph[*term].constant ? std::nullopt : std::exchange(shift, std::nullopt));
        total = total ? graph.add("add", {total, own}) : own;
    }
    graph.replace(last.result(), *total);
}

}  // namespace

void narrow_heads(Editor& graph, const Precisions& precisions) {
    graph.for_each_node([&](const Node& node) {
        if (node.operation == "conv2d") {
            narrow(graph, node, precisions);
        }
    });
}

}  // namespace tilefuse::graph
