#include "graph/passes/passes.h"

namespace tilefuse::graph {
namespace {

/// Whether a value is an input's own elements. Those may be exact, as pixels are, and then lose no bit on average.
bool is_input(const Editor& graph, Value value) {
    for (const Node* node = graph[value].producer; node != nullptr; node = graph[node->operand(0)].producer) {
        const bool only_moves = ops::definition_of(node->operation).typing == ops::Typing::Moves;
        if (node->operation != "image_to_patches" && !(only_moves && node->operands.size() == 1)) {
            return false;
        }
    }
    return true;
}

}  // namespace

void choose_arithmetic(Editor& graph, Precision precision) {
    if (precision == Precision::Precise) {
        return;
    }
    graph.for_each_node([&](Node& node) {
        if ((node.operation == "linear" || node.operation == "conv2d") && !is_input(graph, node.operand(0))) {
            node.options["left_gain"] = kDroppedBitGain;
        } else if (node.operation == "gelu" &&
                   graph.use_of(node).get<std::string>("approximate", "a word") != "table") {
            // The tanh form is within 5e-4 of GELU, as bf16's rounding is at 0.125, and takes half the SFPU's time.
            node.options["approximate"] = precision == Precision::Fast ? "table" : "tanh";
        } else if (node.operation == "attention") {
            node.options["approximate"] = precision == Precision::Fast;
        }
    });
}

}  // namespace tilefuse::graph
