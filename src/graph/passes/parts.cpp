#include <algorithm>

#include "graph/passes/passes.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

/// Whether a convolution is a linear on each pixel.
bool is_pointwise(const Editor& graph, const Node& conv) {
    const ops::Use use = graph.use_of(conv);
    const auto all_are = [&](std::string_view name, double value) {
        return std::ranges::all_of(use.numbers(name), [&](double each) { return each == value; });
    };
    return use.shape(1)[2] == 1 && use.shape(1)[3] == 1 && all_are("groups", 1) && all_are("stride", 1) &&
           all_are("padding", 0);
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

}  // namespace

void join_parts(Editor& graph, const Node& dense) {
    const bool is_conv = dense.operation == "conv2d";
    const Value x = dense.operand(0);
    std::vector<MaybeValue> pieces = pieces_of(graph, x, is_conv ? 1 : graph.shape(x).size() - 1);
    if (pieces.front() == x || (is_conv && !is_pointwise(graph, dense)) ||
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
    const Value y = graph.add("linear_of_parts", operands,
                              {{"epilogue", use.option("epilogue")}, {"left_gain", use.option("left_gain")}});
    graph.replace(dense.result(), is_conv ? graph.add("permute", {y}, {{"dims", {0, 3, 1, 2}}}) : y);
}

}  // namespace tilefuse::graph
