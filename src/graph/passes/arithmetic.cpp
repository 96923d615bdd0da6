#include <algorithm>
#include <array>
#include <set>

#include "graph/passes/passes.h"
#include "ops/softmax/mask_layout.h"

namespace tilefuse::graph {
namespace {

/// Whether a product can take all of its input's bits at little cost. One of a single tile row waits for its weights,
/// and one of few terms for its transfers.
bool has_time_to_spare(const Editor& graph, const Node& node) {
    constexpr std::uint32_t kFewTerms = 2 * kTileSide;
    const Shape& shape = graph.shape(node.result());
    const bool is_linear = node.operation == "linear";
    const bool is_plain_product = is_linear || (node.operation == "conv2d" && is_pointwise(graph.use_of(node)));
    return ops::element_count(shape) / (is_linear ? shape.back() : shape[1]) <= kTileSide ||
           (is_plain_product && graph.shape(node.operand(1))[1] <= kFewTerms);
}

/// Whether a mask only hides keys: by the way it is made, each element is 0 or low enough to count as minus infinity.
bool only_hides(const Editor& graph, Value mask) {
    const auto hides = [](float value) { return value <= contract::kLowestScore; };
    const Node* node = graph[mask].producer;
    if (node == nullptr) {
        const std::optional<ops::Array>& constant = graph[mask].constant;
        return constant &&
               std::ranges::all_of(constant->values(), [&](float each) { return each == 0 || hides(each); });
    }
    const std::string& name = node->operation;
    if (name == "mul") {
        return std::ranges::any_of(node->operands,
                                   [&](MaybeValue each) { return hides(graph.uniform(*each).value_or(0)); });
    }
    const bool moves = ops::definition_of(name).typing == ops::Typing::Moves && name != "pad";
    return (moves || name == "where" || name == "add" || name == "minimum") &&
           std::all_of(node->operands.begin() + (name == "where" ? 1 : 0), node->operands.end(),
                       [&](MaybeValue each) { return only_hides(graph, *each); });
}

/// Whether a function that can make a NaN of finite numbers leads to a value, with no product or reduction between.
bool may_hold_nan(const Editor& graph, Value value) {
    constexpr std::array kPartial{"div", "sqrt", "log", "pow", "asin", "acos", "acosh", "atanh"};
    std::set seen{value};
    for (std::vector pending{value}; !pending.empty();) {
        const Node* node = graph[pending.back()].producer;
        pending.pop_back();
        if (node == nullptr) {
            continue;
        }
        if (std::ranges::count(kPartial, node->operation) > 0) {
            return true;
        }
        const ops::Definition& definition = ops::definition_of(node->operation);
        for (const MaybeValue& operand : node->operands) {
            if ((definition.formula || definition.typing == ops::Typing::Moves) && seen.insert(*operand).second) {
                pending.push_back(*operand);
            }
        }
    }
    return false;
}

/// The matrix unit has no NaN. Rows that a model lets be NaN, as it discards their results, become zeros before it.
void clear_discarded_rows(Editor& graph, const Node& choice) {
    const Value condition = choice.operand(0);
    for (std::size_t branch = 1; branch <= 2; ++branch) {
        const Node* linear = graph.made_alone_by(choice.operand(branch), "linear");
        if (linear == nullptr || graph[linear->result()].users.size() != 1 || graph.shape(condition).empty() ||
            graph.shape(condition).back() != 1 || graph.shape(linear->result()) != graph.shape(choice.result()) ||
            !may_hold_nan(graph, linear->operand(0))) {
            continue;
        }
        std::vector<MaybeValue> rows(3, graph.constant({{}, ops::Array::Values{0}}));
        rows[0] = condition;
        rows[branch] = linear->operands[0];
        Node& cleared = graph.add_node("where", rows);
        cleared.origins = choice.origins;
        std::vector<MaybeValue> operands = linear->operands;
        operands[0] = cleared.result();
        graph.replace(linear->result(), graph.add("linear", operands, linear->options));
    }
}

void choose_attention(const Editor& graph, Node& node, Precision precision) {
    node.options["precise"] = precision == Precision::Precise;
    node.options["approximate"] = precision == Precision::Fast;
    if (const MaybeValue mask = node.operands.back(); mask && only_hides(graph, *mask)) {
        node.options["level_mask"] = false;
    }
}

}  // namespace

bool is_input(const Editor& graph, Value value) {
    for (const Node* node = graph[value].producer; node != nullptr; node = graph[node->operand(0)].producer) {
        const bool only_moves = ops::definition_of(node->operation).typing == ops::Typing::Moves;
        if (node->operation != "image_to_patches" && !(only_moves && node->operands.size() == 1)) {
            return false;
        }
    }
    return true;
}

void choose_arithmetic(Editor& graph, const Precisions& precisions) {
    graph.for_each("where", clear_discarded_rows);
    graph.for_each("conv2d", [&](Editor& /*graph*/, const Node& conv) {
        if (!precisions.is_precise(conv) && is_input(graph, conv.operand(0))) {
            round_filter(graph, conv);
        }
    });
    graph.for_each_node([&](Node& node) {
        const Precision precision = precisions.of(node);
        if (node.operation == "attention") {
            choose_attention(graph, node, precision);
        }
        if (precision == Precision::Precise) {
            if (node.operation == "matmul") {
                node.options["precise"] = true;
            }
            return;
        }
        if (has_weights(node) && !is_input(graph, node.operand(0)) &&
            (precision == Precision::Fast || !has_time_to_spare(graph, node))) {
            node.options["left_gain"] = precisions.gain(node);
        } else if (node.operation == "gelu" &&
                   graph.use_of(node).get<std::string>("approximate", "a word") != "table") {
            // The tanh form is within 5e-4 of GELU, as bf16's rounding is at 0.125, and takes half the SFPU's time.
            node.options["approximate"] = precision == Precision::Fast ? "table" : "tanh";
        }
    });
}

}  // namespace tilefuse::graph
