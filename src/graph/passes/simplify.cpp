#include <algorithm>

#include "graph/passes/passes.h"

namespace tilefuse::graph {
namespace {

/// The operand that a node passes on unchanged, if it does.
MaybeValue unchanged_operand(const Editor& graph, const Node& node) {
    const std::string& name = node.operation;
    const auto keeps = [&](std::size_t index) {
        return graph.shape(node.operand(index)) == graph.shape(node.result());
    };
    if (name == "reshape" || name == "expand" || (name == "cat" && node.operands.size() == 1)) {
        return keeps(0) ? node.operands[0] : std::nullopt;
    }
    if (name == "add" || name == "sub" || name == "mul" || name == "div") {
        const float neutral = name == "add" || name == "sub" ? 0 : 1;
        for (std::size_t index = 0; index < (name == "add" || name == "mul" ? 2 : 1); ++index) {
            if (keeps(index) && graph.uniform(node.operand(1 - index)) == neutral) {
                return node.operands[index];
            }
        }
    }
    // Exporters guard a softmax against rows that are masked whole. Ours gives zeros there by itself.
    if (name == "where" && keeps(2) && graph.made_by(node.operand(2), "softmax") != nullptr) {
        const Node* test = graph.made_by(node.operand(0), "isnan");
        if (test != nullptr && test->operand(0) == node.operand(2) && graph.uniform(node.operand(1)) == 0.0F) {
            return node.operands[2];
        }
    }
    return std::nullopt;
}

/// An earlier node that computes the same.
const Node* twin_of(const Editor& graph, const Node& node) {
    // Beyond so many users the search would take longer than it is likely to save.
    constexpr std::size_t kMostUsers = 256;
    const std::vector<Node*>& users = graph[node.operand(0)].users;
    const auto end = users.begin() + static_cast<std::ptrdiff_t>(std::min(users.size(), kMostUsers));
    const auto found = std::find_if(users.begin(), end, [&](const Node* other) {
        return other->position < node.position && other->operation == node.operation &&
               other->operands == node.operands && other->options == node.options;
    });
    return found == end ? nullptr : *found;
}

}  // namespace

void simplify(Editor& graph) {
    graph.for_each_node([&](const Node& node) {
        if (const MaybeValue same = unchanged_operand(graph, node)) {
            graph.replace(node.result(), *same);
        } else if (const Node* twin = twin_of(graph, node)) {
            for (std::size_t index = 0; index < node.results.size(); ++index) {
                graph.replace(node.results[index], twin->results[index]);
            }
        }
    });
}

}  // namespace tilefuse::graph
