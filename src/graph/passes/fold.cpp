// The new weights are made only when they are read, so that a network's are never all on the host twice.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/passes/passes.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

using ops::Array;
using ops::kBiasOperand;
using MaybeArray = std::optional<Array>;

/// Applies a change to the rows of an array. With `groups`, to the outputs of a transposed convolution's weight.
Array on_rows(const Affine& change, const Array& array, std::optional<std::uint32_t> groups = std::nullopt) {
    return {array.shape(), [change, array, groups] {
                Array::Values values = array.values();
                const Array::Values& by = change.amounts.values();
                const std::size_t outputs = array.shape()[groups ? 1 : 0];
                const std::size_t rows = outputs * (groups ? array.shape().front() : 1);
                const std::size_t width = values.size() / rows;
                for (std::size_t row = 0; row < rows; ++row) {
                    const std::size_t group = row / (rows / groups.value_or(1));
                    const float amount = by[(group * outputs + row % outputs) % by.size()];
                    for (float& value : std::span(values).subspan(row * width, width)) {
                        value = change.scales ? value * amount : value + amount;
                    }
                }
                return values;
            }};
}

MaybeArray constant_of(const Editor& graph, const MaybeValue& value) {
    return value ? graph[*value].constant : std::nullopt;
}

Array filled(std::uint32_t count, float value) { return {{count}, Array::Values(count, value)}; }

bool is_dense(const Node& node) { return node.operation == "linear" || node.operation == "conv2d"; }

/// The axis of a reshape's operand that is the same as one of its result's, if one is.
std::optional<std::size_t> axis_before_reshape(const Shape& from, const Shape& to, std::size_t axis) {
    const auto outer = [](const Shape& shape, std::size_t end) {
        return ops::element_count({shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(end)});
    };
    for (std::size_t own = 0; own < from.size(); ++own) {
        if (from[own] == to[axis] && outer(from, own) == outer(to, axis)) {
            return own;
        }
    }
    return std::nullopt;
}

/// x with the change made in the weights of the node that makes it, behind any reshapes and transposes.
MaybeValue with_affine(Editor& graph, Value x, Affine change, int depth = 0) {
    constexpr int kMostDepth = 16;
    const Node* node = graph[x].producer;
    if (node == nullptr || graph[x].users.size() != 1 || graph[x].output_uses > 0 || depth > kMostDepth) {
        return std::nullopt;
    }
    const std::size_t rank = graph.shape(x).size();
    if (only_reorders(node)) {
        std::optional<std::size_t> axis = 0;
        if (!change.is_scalar()) {
            const ops::Use use = graph.use_of(*node);
            axis = node->operation == "permute" ? use.axis(use.integers("dims")[change.axis], rank)
                                                : axis_before_reshape(use.shape(0), graph.shape(x), change.axis);
        }
        change.axis = axis.value_or(0);
        const MaybeValue changed = axis ? with_affine(graph, node->operand(0), change, depth + 1) : std::nullopt;
        return changed ? MaybeValue(graph.add(node->operation, {changed}, node->options)) : std::nullopt;
    }
    const bool is_norm = node->operation == "layernorm" && rank > 0;
    const std::size_t channel_axis = is_norm || node->operation == "linear" ? rank - 1 : 1;
    if (!(has_weights(*node) || is_norm) || !is_plain(graph, *node) ||
        !(change.is_scalar() || change.axis == channel_axis)) {
        return std::nullopt;
    }
    const std::uint32_t channels = graph.shape(x)[channel_axis];
    Array weight = constant_of(graph, node->operands[1]).value_or(filled(channels, 1));
    weight = is_norm ? weight.reshaped({channels}) : weight;
    const MaybeArray bias = constant_of(graph, node->operands[kBiasOperand]);
    std::vector<MaybeValue> operands = node->operands;
    const auto groups =
        node->operation == "conv_transpose2d" ? std::optional(graph.use_of(*node).count("groups")) : std::nullopt;
    operands[1] = graph.constant(change.scales ? on_rows(change, weight, groups) : weight);
    if (bias || is_norm || !change.scales) {
        operands[kBiasOperand] =
            graph.constant(on_rows(change, bias.value_or(filled(channels, 0)).reshaped({channels})));
    }
    Node& changed = graph.add_node(node->operation, operands, node->options);
    changed.origins = std::exchange(graph[x].producer->origins, {});
    return changed.result();
}

void fold_constant(Editor& graph, const Node& node) {
    for (std::size_t index = 0; index < 2; ++index) {
        const std::optional<Affine> change = affine_of(graph, node, index);
        if (const MaybeValue folded = change ? with_affine(graph, node.operand(index), *change) : std::nullopt) {
            graph.replace(node.result(), *folded);
            return;
        }
    }
}

/// A scale of 1 saves attention a pass over Q. Q is also the left operand of the scores, and so gets the gain.
void fold_attention_scale(Editor& graph, const Node& node, double gain) {
    const double scale = graph.use_of(node).number("scale") * gain;
    std::vector<MaybeValue> operands = node.operands;
    operands[0] = with_affine(graph, node.operand(0), {true, filled(1, static_cast<float>(scale))});
    if (operands[0]) {
        graph.replace(node.result(), graph.add("attention", operands, with_option(node.options, "scale", 1)));
    }
}

std::vector<const Node*> linears_on(const Editor& graph, Value x) {
    std::vector<const Node*> linears;
    std::ranges::copy_if(graph[x].users, std::back_inserter(linears), [&](const Node* user) {
        return user->operation == "linear" && user->operand(0) == x && is_plain(graph, *user);
    });
    std::ranges::stable_sort(linears, {}, &Node::position);
    return linears;
}

/// Whether a reshape or a transpose leaves the last axis as it is.
bool keeps_rows(const Editor& graph, const Node* view) {
    if (!only_reorders(view) || graph.shape(view->operand(0)).empty() || graph.shape(view->result()).empty()) {
        return false;
    }
    const ops::Use use = graph.use_of(*view);
    const std::size_t rank = use.shape(0).size();
    return view->operation == "reshape" ? use.shape(0).back() == graph.shape(view->result()).back()
                                        : use.axis(use.integers("dims").back(), rank) == rank - 1;
}

/// Moves a linear ahead of such views of a norm, as PyTorch's MultiheadAttention has them, so that the two can join.
void move_to_norm(Editor& graph, const Node& linear) {
    std::vector<const Node*> views;
    Value x = linear.operand(0);
    for (; keeps_rows(graph, graph[x].producer); x = views.back()->operand(0)) {
        views.push_back(graph[x].producer);
    }
    if (views.empty() || graph.made_by(x, "layernorm") == nullptr || !is_plain(graph, linear)) {
        return;
    }
    std::vector<MaybeValue> operands = linear.operands;
    operands[0] = x;
    Node& moved = graph.add_node("linear", operands, linear.options);
    moved.origins = std::exchange(graph[linear.result()].producer->origins, {});
    Value y = moved.result();
    std::ranges::reverse(views);
    for (const Node* view : views) {
        Shape shape = graph.shape(view->result());
        shape.back() = graph.shape(y).back();
        y = view->operation == "reshape" ? reshaped(graph, y, shape) : graph.add("permute", {y}, view->options);
    }
    graph.replace(linear.result(), y);
}

/// A norm without a weight and a bias is faster, and the linears after it can take them.
void fold_norm(Editor& graph, const Node& norm) {
    const std::vector<const Node*> linears = linears_on(graph, norm.result());
    const ValueInfo& result = graph[norm.result()];
    if (!norm.operands[1] || !is_plain(graph, norm) || result.output_uses > 0 ||
        linears.size() != result.users.size()) {
        return;
    }
    const Array scale = *constant_of(graph, norm.operands[1]);
    const Array shift = *constant_of(graph, norm.operands[kBiasOperand]);
    Node& plain = graph.add_node("layernorm", {norm.operand(0)}, norm.options);
    plain.origins = std::exchange(graph[norm.result()].producer->origins, {});
    for (const Node* linear : linears) {
        const Array weight = *constant_of(graph, linear->operands[1]);
        const Array bias = constant_of(graph, linear->operands[kBiasOperand]).value_or(filled(weight.shape()[0], 0));
        const Array new_weight(weight.shape(), [=] {
            Array::Values values = weight.values();
            for (auto row = values.begin(); row != values.end();) {
                row = std::transform(scale.values().begin(), scale.values().end(), row, row, std::multiplies());
            }
            return values;
        });
        const Array new_bias(bias.shape(), [=] {
            Array::Values values = bias.values();
            const float* row = weight.values().data();
            for (float& value : values) {
                value = static_cast<float>(
                    std::inner_product(shift.values().begin(), shift.values().end(), row, double{value}));
                row += shift.size();
            }
            return values;
        });
        Node& next = graph.add_node("linear", {plain.result(), graph.constant(new_weight), graph.constant(new_bias)},
                                    linear->options);
        next.position = linear->position;
        graph.replace(linear->result(), next.result());
    }
}

Array joined(const std::vector<Array>& parts) {
    Shape shape = parts.front().shape();
    shape[0] = 0;
    for (const Array& part : parts) {
        shape[0] += part.shape()[0];
    }
    return {shape, [=] {
                Array::Values values;
                for (const Array& part : parts) {
                    values.insert(values.end(), part.values().begin(), part.values().end());
                }
                return values;
            }};
}

/// Whether attention is what uses a value, behind reshapes and transposes. It reads its heads where they lie.
bool feeds_attention(const Editor& graph, Value value) {
    while (graph[value].users.size() == 1 && graph[value].output_uses == 0) {
        const Node& user = *graph[value].users.front();
        if (!only_reorders(&user)) {
            return user.operation == "attention" && user.operands.back() != value &&
                   graph.shape(user.result()).back() % kTileSide == 0;
        }
        value = user.result();
    }
    return false;
}

/// Makes one linear of those that give attention its Q, K and V from one input.
void join_projections(Editor& graph, const Node& first_linear) {
    const Value x = first_linear.operand(0);
    std::vector<const Node*> linears = linears_on(graph, x);
    std::erase_if(linears, [&](const Node* linear) { return !feeds_attention(graph, linear->result()); });
    if (linears.size() < 2) {
        return;
    }
    std::vector<Array> weights;
    std::vector<Array> biases;
    for (const Node* linear : linears) {
        weights.push_back(*constant_of(graph, linear->operands[1]));
        biases.push_back(
            constant_of(graph, linear->operands[kBiasOperand]).value_or(filled(weights.back().shape()[0], 0)));
    }
    Node& all = graph.add_node("linear", {x, graph.constant(joined(weights)), graph.constant(joined(biases))});
    std::uint32_t first = 0;
    for (const Node* linear : linears) {
        std::vector<std::uint32_t> columns(graph.shape(linear->result()).back());
        std::iota(columns.begin(), columns.end(), first);
        first = columns.back() + 1;
        graph.replace(linear->result(), graph.add("index_select", {all.result()}, {{"dim", -1}, {"index", columns}}));
    }
}

}  // namespace

bool is_plain(const Editor& graph, const Node& node) {
    const auto is_constant = [&](const MaybeValue& value) { return !value || graph[*value].constant; };
    return is_constant(node.operands[1]) && is_constant(node.operands[kBiasOperand]) && !has_option(node, "epilogue") &&
           !(is_dense(node) && node.operands[ops::kResidualOperand]);
}

std::optional<Affine> affine_of(const Editor& graph, const Node& node, std::size_t index) {
    const MaybeArray amounts = graph[node.operand(1 - index)].constant;
    const Shape& shape = graph.shape(node.result());
    const bool inverts = node.operation == "sub" || node.operation == "div";
    if (!amounts || graph.shape(node.operand(index)) != shape || (inverts && index == 1)) {
        return std::nullopt;
    }
    const Shape& own = amounts->shape();
    const auto longest = std::ranges::max_element(own);
    if (amounts->size() > 1 && *longest != amounts->size()) {
        return std::nullopt;
    }
    const bool scales = node.operation == "mul" || node.operation == "div";
    Array::Values values = amounts->values();
    for (float& value : values) {
        value = !inverts ? value : scales ? 1 / value : -value;
    }
    // A mask's infinities, or its lowest numbers, are no weights.
    constexpr float kLargest = 1e18F;
    if (!std::ranges::all_of(values, [](float value) { return std::abs(value) < kLargest; })) {
        return std::nullopt;
    }
    return Affine{scales, {own, std::move(values)}, shape.size() - (own.end() - longest)};
}

void fold(Editor& graph, const Precisions& precisions) {
    graph.for_each_node([&](const Node& node) {
        if (is_arithmetic(node)) {
            fold_constant(graph, node);
        }
    });
    graph.for_each("attention", [&](Editor& /*graph*/, const Node& node) {
        fold_attention_scale(graph, node, precisions.gain(node));
    });
    graph.for_each("linear", move_to_norm);
    graph.for_each("layernorm", fold_norm);
    graph.for_each("linear", join_projections);
}

}  // namespace tilefuse::graph
