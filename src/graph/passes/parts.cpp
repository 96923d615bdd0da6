#include <algorithm>
#include <array>

#include "graph/passes/passes.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

bool all_are(const ops::Use& use, std::string_view name, double value) {
    return std::ranges::all_of(use.numbers(name), [&](double each) { return each == value; });
}

/// Whether a convolution is a linear on each pixel that its stride meets.
bool has_one_tap(const ops::Use& use) {
    return use.shape(1)[2] == 1 && use.shape(1)[3] == 1 && all_are(use, "groups", 1) && all_are(use, "padding", 0);
}

/// Each part of x along an axis, followed by what is added to it, if anything.
std::vector<MaybeValue> pieces_of(const Editor& graph, Value x, std::uint32_t axis) {
    const Node* cat = graph.made_alone_by(x, "cat");
    const bool is_joined =
        cat != nullptr && graph.use_of(*cat).axis(graph.use_of(*cat).integer("dim"), graph.shape(x).size()) == axis;
    std::vector<MaybeValue> pieces;
    for (const MaybeValue& part : is_joined ? cat->operands : std::vector<MaybeValue>{x}) {
        const Node* sum = graph.made_alone_by(*part, "add");
        // A sum at the end of an element-wise chain costs nothing there.
        const auto is_ready = [&](const MaybeValue& side) {
            const Node* maker = graph[*side].producer;
            return graph.shape(*side) == graph.shape(*part) &&
                   !(maker != nullptr && graph.has_one_user(*side) && ops::definition_of(maker->operation).formula);
        };
        const bool has_skip = sum != nullptr && std::ranges::all_of(sum->operands, is_ready);
        pieces.insert(pieces.end(), {has_skip ? sum->operands[0] : part, has_skip ? sum->operands[1] : std::nullopt});
    }
    return pieces;
}

/// The pixels of its input that such a convolution meets.
Value pixels_of(Editor& graph, const Node& conv, const Precisions& precisions) {
    const std::vector<std::uint32_t> strides = graph.use_of(conv).counts("stride", 2);
    Value x = conv.operand(0);
    for (const std::uint32_t dim : {2U, 3U}) {
        if (strides[dim - 2] > 1) {
            std::vector<std::uint32_t> kept(graph.shape(conv.result())[dim]);
            std::ranges::generate(kept, [&, index = 0U]() mutable { return strides[dim - 2] * index++; });
            x = graph.add("index_select", {x}, {{"dim", dim}, {"index", kept}});
            // A view's origins would give their precision to the node before it.
            graph[x].producer->origins = precisions.are_mixed() ? std::vector<std::string>() : conv.origins;
        }
    }
    return x;
}

/// Two filters of one tap, for the channels of one and then those of the other.
ops::Array side_by_side(const ops::Array& left, const ops::Array& right) {
    const std::uint32_t outputs = left.shape().front();
    return {{outputs, left.shape()[1] + right.shape()[1], 1, 1}, [=] {
                ops::Array::Values values;
                for (std::size_t output = 0; output < outputs; ++output) {
                    for (const ops::Array* part : {&left, &right}) {
                        const auto row = std::span(part->values()).subspan(output * part->shape()[1], part->shape()[1]);
                        values.insert(values.end(), row.begin(), row.end());
                    }
                }
                return values;
            }};
}

}  // namespace

bool is_pointwise(const ops::Use& use) { return has_one_tap(use) && all_are(use, "stride", 1); }

void join_summands(Editor& graph, const Node& sum, const Precisions& precisions) {
    const std::array convs{graph.made_alone_by(sum.operand(0), "conv2d"),
                           graph.made_alone_by(sum.operand(1), "conv2d")};
    const auto can_join = [&](const Node* conv) {
        return conv != nullptr && has_one_tap(graph.use_of(*conv)) && is_plain(graph, *conv) &&
               !is_input(graph, conv->operand(0)) && precisions.of(*conv) == precisions.of(sum) &&
               graph.shape(conv->result()) == graph.shape(sum.result()) &&
               pieces_of(graph, conv->operand(0), 1).front() == conv->operand(0);
    };
    if (precisions.is_precise(sum) || !std::ranges::all_of(convs, can_join) || convs[0] == convs[1]) {
        return;
    }
    ops::Array::Values bias(graph.shape(sum.result())[1]);
    for (const Node* conv : convs) {
        if (const MaybeValue own = conv->operands[ops::kBiasOperand]) {
            std::ranges::transform(bias, graph[*own].constant->values(), bias.begin(), std::plus());
        }
    }
    const ops::Array weight =
        side_by_side(*graph[convs[0]->operand(1)].constant, *graph[convs[1]->operand(1)].constant);
    const Value x = graph.add("cat", {pixels_of(graph, *convs[0], precisions), pixels_of(graph, *convs[1], precisions)},
                              {{"dim", 1}});
    // If either is too long to take all of its input's bits, so is the joined one.
    const ops::Options& options = convs[has_option(*convs[0], "left_gain") ? 0 : 1]->options;
    graph.replace(sum.result(),
                  graph.add("conv2d", {x, graph.constant(weight), graph.constant({{weight.shape().front()}, bias})},
                            with_option(options, "stride", 1)));
}

void convolve_parts(Editor& graph, const Node& conv) {
    const Node* cat = graph.made_alone_by(conv.operand(0), "cat");
    if (cat != nullptr && graph.use_of(*cat).axis(graph.use_of(*cat).integer("dim"), 4) == 1) {
        std::vector<MaybeValue> operands{cat->operands.front(), conv.operands[1], conv.operands[ops::kBiasOperand],
                                         conv.operands[ops::kResidualOperand]};
        operands.insert(operands.end(), cat->operands.begin() + 1, cat->operands.end());
        graph.replace(conv.result(), graph.add("conv2d", operands, conv.options));
    }
}

void join_parts(Editor& graph, const Node& dense) {
    const bool is_conv = dense.operation == "conv2d";
    const Value x = dense.operand(0);
    std::vector<MaybeValue> pieces = pieces_of(graph, x, is_conv ? 1 : graph.shape(x).size() - 1);
    if (pieces.front() == x || has_option(dense, "norm_eps") || (is_conv && !is_pointwise(graph.use_of(dense))) ||
        std::ranges::count(dense.operands, MaybeValue(x)) > 1) {
        return;
    }
    const auto by_pixel = [&](const MaybeValue& value) {
        return value && is_conv ? MaybeValue(graph.add("permute", {value}, {{"dims", {0, 2, 3, 1}}})) : value;
    };
    const Shape weight = graph.shape(dense.operand(1));
    std::vector<MaybeValue> operands{std::nullopt, reshaped(graph, dense.operand(1), {weight[0], weight[1]}),
                                     dense.operands[ops::kBiasOperand],
                                     by_pixel(dense.operands[ops::kResidualOperand])};
    std::ranges::transform(pieces, std::back_inserter(operands), by_pixel);
    const ops::Use use = graph.use_of(dense);
    const Value y = graph.add(
        "linear_of_parts", operands,
        {{"epilogue", use.option("epilogue")}, {"left_gain", use.option("left_gain")}, {"name", dense.operation}});
    graph.replace(dense.result(), is_conv ? graph.add("permute", {y}, {{"dims", {0, 3, 1, 2}}}) : y);
}

}  // namespace tilefuse::graph
