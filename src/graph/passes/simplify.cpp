#include <algorithm>
#include <bit>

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

/// Exporters write a number, or a slice of a weight, anew for each node that reads it. Large weights stay unread.
bool are_same(const Editor& graph, const MaybeValue& a, const MaybeValue& b) {
    constexpr std::uint64_t kMostCompared = 1 << 18;
    if (a == b || !a || !b) {
        return a == b;
    }
    const ValueInfo& one = graph[*a];
    const ValueInfo& other = graph[*b];
    const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    return one.constant && other.constant && one.shape == other.shape && one.type == other.type &&
           one.constant->size() <= kMostCompared &&
           std::ranges::equal(one.constant->values(), other.constant->values(), {}, bits, bits);
}

/// An earlier node that computes the same.
const Node* twin_of(const Editor& graph, const Node& node) {
    // Beyond so many users the search would take longer than it is likely to save.
    constexpr std::size_t kMostUsers = 256;
    const auto shared = std::ranges::find_if(node.operands, [&](MaybeValue x) { return x && !graph[*x].constant; });
    const std::vector<Node*>& users = graph[shared != node.operands.end() ? **shared : node.operand(0)].users;
    const auto end = users.begin() + static_cast<std::ptrdiff_t>(std::min(users.size(), kMostUsers));
    const auto found = std::find_if(users.begin(), end, [&](const Node* other) {
        return other->position < node.position && other->operation == node.operation &&
               other->options == node.options &&
               std::ranges::equal(other->operands, node.operands,
                                  [&](MaybeValue a, MaybeValue b) { return are_same(graph, a, b); });
    });
    return found == end ? nullptr : *found;
}

/// The same values, once along each axis on which they only repeat.
ops::Array without_repeats(ops::Array array) {
    for (std::size_t axis = 0; axis < array.shape().size(); ++axis) {
        Shape shape = array.shape();
        const std::size_t extent = std::exchange(shape[axis], 1);
        const auto inner = static_cast<std::ptrdiff_t>(
            ops::element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis), shape.end()}));
        const std::ptrdiff_t whole = inner * static_cast<std::ptrdiff_t>(extent);
        const ops::Array::Values& values = array.values();
        ops::Array::Values firsts;
        auto next = values.begin();
        for (; extent > 1 && next != values.end() && std::equal(next + inner, next + whole, next); next += whole) {
            firsts.insert(firsts.end(), next, next + inner);
        }
        if (next == values.end()) {
            array = {shape, std::move(firsts)};
        }
    }
    return array;
}

/// What an element-wise node's operand is a broadcast of, if its other operands keep the result's shape.
MaybeValue unexpanded_operand(Editor& graph, const Node& node, std::size_t index) {
    const ValueInfo& info = graph[node.operand(index)];
    const Node* expand = graph.made_by(node.operand(index), "expand");
    const auto constant = info.constant ? std::optional(without_repeats(*info.constant)) : std::nullopt;
    Shape shape = constant ? constant->shape() : expand != nullptr ? graph.shape(expand->operand(0)) : info.shape;
    if (shape == info.shape) {
        return std::nullopt;
    }
    for (std::size_t other = 0; other < node.operands.size(); ++other) {
        shape = other == index ? shape : ops::broadcast(ops::Checks("graph"), shape, graph.shape(node.operand(other)));
    }
    if (shape != graph.shape(node.result())) {
        return std::nullopt;
    }
    return constant ? graph.add_value({.shape = constant->shape(), .type = info.type, .constant = constant})
                    : expand->operand(0);
}

void simplify_node(Editor& graph, const Node& node) {
    if (const MaybeValue same = unchanged_operand(graph, node)) {
        graph.replace(node.result(), *same);
        return;
    }
    for (std::size_t index = 0; ops::definition_of(node.operation).formula && index < node.operands.size(); ++index) {
        if (const MaybeValue smaller = unexpanded_operand(graph, node, index)) {
            std::vector<MaybeValue> operands = node.operands;
            operands[index] = smaller;
            const Node& next = graph.add_node(node.operation, operands, node.options);
            graph[next.result()].type = graph[node.result()].type;
            graph.replace(node.result(), next.result());
            // At once, or its users would not be seen to have twins.
            simplify_node(graph, next);
            return;
        }
    }
    if (const Node* twin = twin_of(graph, node)) {
        for (std::size_t index = 0; index < node.results.size(); ++index) {
            graph.replace(node.results[index], twin->results[index]);
        }
    }
}

}  // namespace

void simplify(Editor& graph) {
    graph.for_each_node([&](const Node& node) { simplify_node(graph, node); });
}

}  // namespace tilefuse::graph
