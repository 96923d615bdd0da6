#include <algorithm>
#include <array>

#include "graph/passes/passes.h"
#include "ops/elementwise/formula.h"
#include "ops/linear/dense.h"

namespace tilefuse::graph {
namespace {

using ops::Formula;

bool adds_equal_shapes(const Editor& graph, const Node& sum) {
    return graph.shape(sum.operand(0)) == graph.shape(sum.operand(1));
}

bool is_elementwise(const Node* node) { return node != nullptr && ops::definition_of(node->operation).formula; }

/// Whether a sum that only its norm reads is better off at the end of a chain that runs anyway.
bool ends_a_chain(const Editor& graph, const Node& sum) {
    return graph.has_one_user(sum.result()) && std::ranges::any_of(sum.operands, [&](MaybeValue x) {
               const Node* before = graph[*x].producer;
               return is_elementwise(before) && before->operands.size() > 1 && graph.has_one_user(*x);
           });
}

void fuse_add_into_norm(Editor& graph, const Node& norm) {
    const Node* sum = graph.made_by(norm.operand(0), "add");
    const auto is_fixed = [&](const MaybeValue& value) { return !value || graph[*value].producer == nullptr; };
    if (sum == nullptr || !adds_equal_shapes(graph, *sum) || !is_fixed(norm.operands[1]) ||
        !is_fixed(norm.operands[2]) || ends_a_chain(graph, *sum)) {
        return;
    }
    const Node& both = graph.add_node(
        "add_layernorm", {sum->operands[0], sum->operands[1], norm.operands[1], norm.operands[2]}, norm.options);
    graph.replace(sum->result(), both.results.front());
    graph.replace(norm.result(), both.results.back());
}

/// The linear or convolution that makes x for one use, behind any reshapes and transposes, if it can take a residual.
const Node* dense_behind(const Editor& graph, Value x) {
    for (const Node* node = graph[x].producer; node != nullptr && graph[x].users.size() == 1 && graph.has_one_user(x);
         x = node->operand(0), node = graph[x].producer) {
        if (!only_reorders(node)) {
            const bool is_dense = node->operation == "linear" ||
                                  (node->operation == "conv2d" && graph.use_of(*node).integer("groups") == 1);
            return is_dense && !node->operands[ops::kResidualOperand] && !has_option(*node, "epilogue") ? node
                                                                                                        : nullptr;
        }
    }
    return nullptr;
}

/// x + residual, for an x that has such a node.
Value with_residual(Editor& graph, Value x, Value residual) {
    std::vector<const Node*> views;
    for (; only_reorders(graph[x].producer); x = views.back()->operand(0)) {
        const Node& view = *views.emplace_back(graph[x].producer);
        const Shape shape = graph.shape(view.operand(0));
        if (view.operation == "reshape") {
            residual = reshaped(graph, residual, shape);
            continue;
        }
        const ops::Use use = graph.use_of(view);
        std::vector<std::uint32_t> back(shape.size());
        for (std::uint32_t axis = 0; const std::int64_t from : use.integers("dims")) {
            back[use.axis(from, shape.size())] = axis++;
        }
        residual = graph.add("permute", {residual}, {{"dims", back}});
    }
    const Node& dense = *graph[x].producer;
    std::vector<MaybeValue> operands = dense.operands;
    operands[ops::kResidualOperand] = residual;
    Value result = graph.add(dense.operation, operands, dense.options);
    std::ranges::reverse(views);
    for (const Node* view : views) {
        result = graph.add(view->operation, {result}, view->options);
    }
    return result;
}

/// Which of two products, if there are any.
std::size_t later_of(const std::array<const Node*, 2>& products) {
    return products[0] == nullptr || (products[1] != nullptr && products[1]->position > products[0]->position) ? 1 : 0;
}

/// Of two products that are added, the later one takes the other as its residual.
void fuse_residual(Editor& graph, const Node& sum, const Precisions& precisions) {
    const std::array products{dense_behind(graph, sum.operand(0)), dense_behind(graph, sum.operand(1))};
    const std::size_t own = later_of(products);
    // The matrix unit adds the residual, and would cut one in fp32.
    if (products.at(own) != nullptr && adds_equal_shapes(graph, sum) && !precisions.is_precise(sum) &&
        !precisions.is_precise(*products.at(own))) {
        graph.replace(sum.result(), with_residual(graph, sum.operand(own), sum.operand(1 - own)));
    }
}

/// The linear that would gain by taking a norm. A sum before the norm must have a product to go to.
const Node* taker_of(const Editor& graph, const Node& norm, const Precisions& precisions, const Board& board) {
    const Value y = norm.result();
    const Node* user = graph.has_one_user(y) && graph[y].users.size() == 1 ? graph[y].users.front() : nullptr;
    const Node* sum = graph.made_by(norm.operand(0), "add");
    const bool strands_sum = sum != nullptr && adds_equal_shapes(graph, *sum) && !ends_a_chain(graph, *sum) &&
                             dense_behind(graph, sum->operand(0)) == nullptr &&
                             dense_behind(graph, sum->operand(1)) == nullptr;
    const bool gains = user != nullptr && user->operation == "linear" && user->operand(0) == y && !norm.operands[1] &&
                       !has_option(norm, "cores_per_row") && !strands_sum && !precisions.is_precise(norm) &&
                       !precisions.is_precise(*user) &&
                       ops::gains_by_norm(graph.shape(y), graph.shape(user->result()).back(),
                                          precisions.of(*user) == Precision::Fast, board);
    return gains ? user : nullptr;
}

void fuse_norm(Editor& graph, const Node& norm, const Precisions& precisions, const Board& board) {
    const Node* linear = taker_of(graph, norm, precisions, board);
    if (linear == nullptr) {
        return fuse_add_into_norm(graph, norm);
    }
    std::vector<MaybeValue> operands = linear->operands;
    operands[0] = norm.operand(0);
    Node& both =
        graph.add_node("linear", operands, with_option(linear->options, "norm_eps", graph.use_of(norm).number("eps")));
    both.position = linear->position;
    graph.replace(linear->result(), both.result());
}

/// An element-wise node with some of those before it, as one formula.
class Chain {
public:
    /// Takes in the node that makes `inner`, if given.
    Chain(const Editor& graph, const Node& node, MaybeValue inner) : graph_(graph), inner_(inner) {
        formula = formula_of(node);
    }

    bool is_possible() const {
        return !operands.empty() && !overflows_ && ops::compile(formula, false, DataFormat::Float16_b);
    }

    Formula formula;
    std::vector<MaybeValue> operands;

private:
    Formula formula_of(const Node& node) {
        std::vector<Formula> terms;
        terms.reserve(node.operands.size());
        for (const MaybeValue& value : node.operands) {
            terms.push_back(term_of(*value));
        }
        return ops::substitute(ops::definition_of(node.operation).formula(graph_.use_of(node)), terms);
    }

    Formula term_of(Value value) {
        if (value == inner_) {
            inner_term_ = inner_term_ ? inner_term_ : formula_of(*graph_[value].producer);
            return inner_term_;
        }
        if (const std::optional<float> number = scalar_of(graph_, value)) {
            return ops::number(*number);
        }
        if (std::ranges::count(operands, MaybeValue(value)) == 0) {
            operands.emplace_back(value);
        }
        overflows_ = operands.size() > ops::kMostOperands;
        return ops::operand(
            overflows_ ? 0
                       : static_cast<std::uint32_t>(std::ranges::find(operands, MaybeValue(value)) - operands.begin()));
    }

    const Editor& graph_;
    MaybeValue inner_;
    Formula inner_term_;
    bool overflows_ = false;
};

/// Turns an element-wise node into a formula, or takes one more node into it. The new node then gets its own turn.
void fuse_chain(Editor& graph, const Node& node) {
    const Shape shape = graph.shape(node.result());
    const auto apply = [&](const Chain& chain) {
        if (chain.is_possible()) {
            const Value fused = graph.add("elementwise", chain.operands, {{"formula", chain.formula}});
            graph[fused].type = graph[node.result()].type;
            graph.replace(node.result(), reshaped(graph, fused, shape));
        }
        return !node.is_live;
    };
    for (const MaybeValue& value : node.operands) {
        // A smaller tensor would be computed again for each tile that it is broadcast to.
        if (is_elementwise(graph[*value].producer) && graph.has_one_user(*value) &&
            ops::element_count(graph.shape(*value)) == ops::element_count(shape) && apply(Chain(graph, node, value))) {
            return;
        }
    }
    if (node.operation != "elementwise") {
        apply(Chain(graph, node, std::nullopt));
    }
}

/// x with a formula as the epilogue of the node that makes it, behind any reshapes and transposes.
MaybeValue with_epilogue(Editor& graph, Value x, const Formula& formula, int depth = 0) {
    constexpr int kMostDepth = 16;
    const Node* node = graph[x].producer;
    if (node == nullptr || !graph.has_one_user(x) || depth > kMostDepth) {
        return std::nullopt;
    }
    if (only_reorders(node)) {
        const MaybeValue inner = with_epilogue(graph, node->operand(0), formula, depth + 1);
        return inner ? MaybeValue(graph.add(node->operation, {inner}, node->options)) : std::nullopt;
    }
    const std::vector<ops::Parameter>& parameters = ops::definition_of(node->operation).signature.parameters;
    if (std::ranges::count(parameters, "epilogue", &ops::Parameter::name) == 0 || has_option(*node, "epilogue")) {
        return std::nullopt;
    }
    return graph.add(node->operation, node->operands, with_option(node->options, "epilogue", formula));
}

void fuse_epilogue(Editor& graph, const Node& node, const Precisions& precisions) {
    const auto formula = graph.use_of(node).get<Formula>("formula", "a formula");
    // Integers and precise results have a format of their own, which the node before may not make.
    const Node* before = graph[node.operand(0)].producer;
    const bool keeps_format = !graph.has_integers({node.operand(0), node.result()}) && before != nullptr &&
                              (precisions.is_precise(*before) || !precisions.is_precise(node));
    if (node.operands.size() == 1 && keeps_format &&
        ops::compile(formula, /*is_epilogue=*/true, DataFormat::Float16_b)) {
        if (const MaybeValue fused = with_epilogue(graph, node.operand(0), formula)) {
            graph.replace(node.result(), *fused);
        }
    }
}

/// A sum of some tensor and a function of a product, where no element-wise program follows anyway.
void fuse_last_residual(Editor& graph, const Node& sum, const Precisions& precisions) {
    const std::vector<Node*>& users = graph[sum.result()].users;
    if (!adds_equal_shapes(graph, sum) || precisions.is_precise(sum) || graph.has_integers(sum.operands) ||
        (graph.has_one_user(sum.result()) && is_elementwise(users.front()))) {
        return;
    }
    const auto dense_of = [&](std::size_t side) -> const Node* {
        const ValueInfo& x = graph[sum.operand(side)];
        const bool is_function =
            is_elementwise(x.producer) && x.producer->operands.size() == 1 && x.users.size() == 1 && x.output_uses == 0;
        const Node* dense = is_function ? dense_behind(graph, x.producer->operand(0)) : nullptr;
        return dense != nullptr && dense->result() == x.producer->operand(0) && !precisions.is_precise(*dense)
                   ? dense
                   : nullptr;
    };
    const std::size_t own = later_of({dense_of(0), dense_of(1)});
    const Node* dense = dense_of(own);
    if (dense == nullptr) {
        return;
    }
    const Formula formula = Chain(graph, *graph[sum.operand(own)].producer, std::nullopt).formula;
    if (ops::compile(formula, /*is_epilogue=*/true, DataFormat::Float16_b)) {
        std::vector<MaybeValue> operands = dense->operands;
        operands[ops::kResidualOperand] = sum.operand(1 - own);
        graph.replace(sum.result(),
                      graph.add(dense->operation, operands,
                                with_option(with_option(dense->options, "epilogue", formula), "adds_last", true)));
    }
}

}  // namespace

void fuse(Editor& graph, const Precisions& precisions, const Board& board) {
    graph.for_each("layernorm",
                   [&](Editor& /*graph*/, const Node& norm) { fuse_norm(graph, norm, precisions, board); });
    graph.for_each("add", [&](Editor& /*graph*/, const Node& sum) { join_summands(graph, sum, precisions); });
    graph.for_each("add", [&](Editor& /*graph*/, const Node& sum) { fuse_residual(graph, sum, precisions); });
    graph.for_each("linear", join_parts);
    graph.for_each("conv2d", join_parts);
    graph.for_each("conv2d", convolve_parts);
    graph.for_each("add", [&](Editor& /*graph*/, const Node& sum) { fuse_last_residual(graph, sum, precisions); });
    graph.for_each_node([&](const Node& node) {
        if (is_elementwise(&node)) {
            fuse_chain(graph, node);
        }
    });
    graph.for_each("elementwise", [&](Editor& /*graph*/, const Node& node) { fuse_epilogue(graph, node, precisions); });
}

}  // namespace tilefuse::graph
