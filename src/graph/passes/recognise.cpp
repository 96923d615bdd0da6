#include <algorithm>
#include <cmath>
#include <numbers>

#include "graph/passes/passes.h"
#include "ops/lowering/view.h"

namespace tilefuse::graph {
namespace {

/// Larger heads may not fit L1, and stay two products and a softmax.
constexpr std::uint32_t kMostHeadSize = 256;
constexpr std::uint32_t kMostNormWidth = 16'384;

bool is_near(double value, double wanted) { return std::abs(value - wanted) <= 1e-3 * std::abs(wanted); }

/// A value as a number times other values, however its multiplications are nested.
struct Factors {
    Factors(const Editor& graph, Value product) { add(graph, product, 0); }

    bool are(double wanted, std::initializer_list<Value> others) const {
        return is_near(number, wanted) && std::ranges::is_permutation(values, others);
    }

    double number = 1;
    std::vector<Value> values;

private:
    void add(const Editor& graph, Value value, int depth) {
        constexpr int kMostDepth = 4;
        const Node* node =
            depth == 0 || (depth < kMostDepth && graph[value].users.size() == 1) ? graph[value].producer : nullptr;
        const std::string_view name = node != nullptr ? std::string_view(node->operation) : "";
        const float second = name == "div" || name == "pow" ? scalar_of(graph, node->operand(1)).value_or(0) : 0;
        if (const std::optional<float> scalar = scalar_of(graph, value)) {
            number *= *scalar;
        } else if (name == "mul") {
            add(graph, node->operand(0), depth + 1);
            add(graph, node->operand(1), depth + 1);
        } else if (name == "div" && second != 0) {
            add(graph, node->operand(0), depth + 1);
            number /= second;
        } else if (name == "pow" && (second == 2.0F || second == 3.0F)) {
            values.insert(values.end(), static_cast<std::size_t>(second), node->operand(0));
        } else {
            values.push_back(value);
        }
    }
};

/// For a sum of a value and a number: both.
std::optional<std::pair<Value, float>> offset_of(const Editor& graph, Value sum) {
    const Node* node = graph.made_by(sum, "add");
    for (std::size_t index = 0; node != nullptr && index < 2; ++index) {
        if (const std::optional<float> number = scalar_of(graph, node->operand(1 - index))) {
            return {{node->operand(index), *number}};
        }
    }
    return std::nullopt;
}

/// The form of GELU that `x / 2 * gate` is, if any.
std::optional<const char*> gelu_form(const Editor& graph, Value x, Value gate) {
    const auto offset = offset_of(graph, gate);
    if (!offset || offset->second != 1) {
        return std::nullopt;
    }
    if (const Node* erf = graph.made_by(offset->first, "erf")) {
        return Factors(graph, erf->operand(0)).are(std::numbers::sqrt2 / 2, {x}) ? std::optional("none") : std::nullopt;
    }
    const Node* tanh = graph.made_by(offset->first, "tanh");
    const Factors outer(graph, tanh != nullptr ? tanh->operand(0) : x);
    const Node* sum = tanh != nullptr && outer.values.size() == 1 ? graph.made_by(outer.values[0], "add") : nullptr;
    for (std::size_t index = 0; sum != nullptr && index < 2; ++index) {
        if (sum->operand(index) == x && is_near(outer.number, std::sqrt(2 / std::numbers::pi)) &&
            Factors(graph, sum->operand(1 - index)).are(0.044715, {x, x, x})) {
            return "tanh";
        }
    }
    return std::nullopt;
}

MaybeValue as_activation(Editor& graph, const Node& node) {
    const Factors product(graph, node.result());
    for (std::size_t index = 0; product.values.size() == 2 && index < 2; ++index) {
        const Value x = product.values[index];
        const Value gate = product.values[1 - index];
        if (graph.shape(x) != graph.shape(node.result())) {
            continue;
        }
        if (const Node* sigmoid = graph.made_by(gate, "sigmoid");
            sigmoid != nullptr && sigmoid->operand(0) == x && product.number == 1) {
            return graph.add("silu", {x});
        }
        if (const auto form = product.number == 0.5 ? gelu_form(graph, x, gate) : std::nullopt) {
            return graph.add("gelu", {x}, {{"approximate", *form}});
        }
    }
    return std::nullopt;
}

/// The one axis that a mean keeps as 1, and its operand.
std::optional<std::pair<std::uint32_t, Value>> mean_along(const Editor& graph, Value value) {
    const Node* mean = graph.made_by(value, "mean");
    if (mean == nullptr) {
        return std::nullopt;
    }
    const ops::Use use = graph.use_of(*mean);
    if (!use.flag("keepdim") || !use.has("dim") || use.numbers("dim").size() != 1) {
        return std::nullopt;
    }
    return {{use.axis(use.integer("dim"), use.shape(0).size()), mean->operand(0)}};
}

/// `(x - mean(x)) / sqrt(mean((x - mean(x))^2) + eps)`. Its weight and bias are folded in later.
MaybeValue as_layernorm(Editor& graph, const Node& node) {
    const Value centred = node.operand(0);
    const Node* difference = graph.made_by(centred, "sub");
    const Node* root = graph.made_by(node.operand(1), "sqrt");
    if (difference == nullptr || root == nullptr) {
        return std::nullopt;
    }
    const Value x = difference->operand(0);
    const auto mean = mean_along(graph, difference->operand(1));
    const auto offset = offset_of(graph, root->operand(0));
    const auto variance = offset ? mean_along(graph, offset->first) : std::nullopt;
    if (!mean || !variance || mean->second != x || mean->first != variance->first || !(offset->second >= 0) ||
        !Factors(graph, variance->second).are(1, {centred, centred}) || graph.shape(x) != graph.shape(node.result()) ||
        graph.shape(x)[mean->first] > kMostNormWidth) {
        return std::nullopt;
    }
    ops::Axes order = ops::Arrangement::natural(static_cast<std::uint32_t>(graph.shape(x).size())).order;
    const bool is_last = mean->first == order.back();
    std::swap(order[mean->first], order.back());
    const auto turn = [&](Value value) { return is_last ? value : graph.add("permute", {value}, {{"dims", order}}); };
    return turn(graph.add("layernorm", {turn(x)}, {{"eps", offset->second}}));
}

/// Takes any number that multiplies a value into `scale`.
Value without_scale(const Editor& graph, Value value, double& scale) {
    const Factors product(graph, value);
    if (product.values.size() != 1 || graph.shape(product.values[0]) != graph.shape(value)) {
        return value;
    }
    scale *= product.number;
    return product.values[0];
}

struct Scores {
    const Node* product = nullptr;
    double scale = 1;
    MaybeValue mask = std::nullopt;
};

Scores scores_of(const Editor& graph, Value value) {
    Scores scores;
    scores.product =
        graph.has_one_user(value) ? graph.made_alone_by(without_scale(graph, value, scores.scale), "matmul") : nullptr;
    const Node* sum = graph.made_alone_by(value, "add");
    for (std::size_t index = 0; scores.product == nullptr && sum != nullptr && index < 2; ++index) {
        if (graph.shape(sum->operand(index)) == graph.shape(value) &&
            graph.made_by(sum->operand(index), "add") == nullptr) {
            scores = scores_of(graph, sum->operand(index));
            scores.mask = sum->operand(1 - index);
        }
    }
    return scores;
}

/// `softmax(Q K^T * scale + mask) V`, with the scale on the scores, on Q, on K or spread over them.
MaybeValue as_attention(Editor& graph, const Node& node) {
    const Node* softmax = graph.made_alone_by(node.operand(0), "softmax");
    const Shape shape = graph.shape(node.result());
    const std::size_t rank = shape.size();
    if (softmax == nullptr || softmax->operands[1] || rank < 2 || rank > 4 || shape.back() > kMostHeadSize) {
        return std::nullopt;
    }
    const ops::Use use = graph.use_of(*softmax);
    auto [product, scale, mask] = scores_of(graph, softmax->operand(0));
    if (product == nullptr || use.shape(0).size() != rank || use.axis(use.integer("dim"), rank) != rank - 1 ||
        use.number("scale") != 1) {
        return std::nullopt;
    }
    const Value query = without_scale(graph, product->operand(0), scale);
    const Value turned_key = without_scale(graph, product->operand(1), scale);
    Shape keys = shape;
    keys[rank - 2] = use.shape(0).back();
    Shape turned = keys;
    std::swap(turned[rank - 2], turned[rank - 1]);
    if (graph.shape(query) != shape || graph.shape(node.operand(1)) != keys || graph.shape(turned_key) != turned ||
        !std::isfinite(static_cast<float>(scale))) {
        return std::nullopt;
    }
    // Three axes are batches and heads in one if a reshape has made them, and otherwise batches of one head.
    const bool has_heads =
        rank == 3 && graph[query].producer != nullptr && graph[query].producer->operation != "linear";
    const auto as_heads = [&](Value value) {
        Shape own = graph.shape(value);
        own.insert(own.begin(), rank - own.size(), 1);
        own.insert(own.begin() + (rank == 3 && !has_heads ? 1 : 0), 4 - rank, 1);
        return reshaped(graph, value, own);
    };
    const Value key = graph.add("permute", {as_heads(turned_key)}, {{"dims", {0, 1, 3, 2}}});
    const Value attended =
        graph.add("attention",
                  {as_heads(query), key, as_heads(node.operand(1)), mask ? MaybeValue(as_heads(*mask)) : std::nullopt},
                  {{"scale", scale}});
    return reshaped(graph, attended, shape);
}

/// A product with a constant matrix on the right.
MaybeValue as_linear(Editor& graph, const Node& node) {
    const std::optional<ops::Array> matrix = graph[node.operand(1)].constant;
    if (!matrix || matrix->shape().size() != 2) {
        return std::nullopt;
    }
    const auto [inputs, outputs] = std::pair(matrix->shape()[0], matrix->shape()[1]);
    ops::View turned({outputs, inputs});
    turned.factors = {{outputs, 0, 1}, {inputs, 0, outputs}};
    const Value weight = graph.constant({turned.shape, [=] { return turned.gather(matrix->values()); }});
    return graph.add("linear", {node.operand(0), weight});
}

/// A sum over a stack of a few tensors, which then need not be stacked.
MaybeValue as_additions(Editor& graph, const Node& node) {
    constexpr std::size_t kMostAddends = 8;
    const Node* stack = graph.made_alone_by(node.operand(0), "cat");
    const ops::Use use = graph.use_of(node);
    if (stack == nullptr || stack->operands.size() > kMostAddends ||
        graph[stack->result()].type != ElementType::Float || !use.has("dim") || use.numbers("dim").size() != 1) {
        return std::nullopt;
    }
    const std::uint32_t axis = use.axis(use.integer("dim"), use.shape(0).size());
    if (axis != use.axis(graph.use_of(*stack).integer("dim"), use.shape(0).size()) ||
        use.shape(0)[axis] != stack->operands.size()) {
        return std::nullopt;
    }
    MaybeValue sum;
    for (const MaybeValue& part : stack->operands) {
        const Node* view = graph.made_by(*part, "reshape");
        const Value addend = reshaped(graph, view != nullptr ? view->operand(0) : *part, graph.shape(node.result()));
        sum = sum ? graph.add("add", {sum, addend}) : addend;
    }
    return sum;
}

/// A pad of zeros or of the edge, before a convolution that has none or the same kind.
MaybeValue with_own_padding(Editor& graph, const Node& node) {
    const Node* pad = graph.made_by(node.operand(0), "pad");
    if (pad == nullptr) {
        return std::nullopt;
    }
    const ops::Use padding = graph.use_of(*pad);
    const ops::Use convolution = graph.use_of(node);
    const std::string mode = padding.get<std::string>("mode", "a word") == "constant" && padding.number("value") == 0
                                 ? "zeros"
                                 : padding.get<std::string>("mode", "a word");
    std::vector<std::int64_t> sizes = padding.integers("pad");
    sizes.resize(8);
    const std::vector<std::int64_t> own = convolution.integers("padding");
    const auto is_zero = [](std::int64_t size) { return size == 0; };
    if ((mode != "zeros" && mode != "replicate") || std::ranges::min(sizes) < 0 ||
        !std::all_of(sizes.begin() + 4, sizes.end(), is_zero) ||
        (!std::ranges::all_of(own, is_zero) && convolution.get<std::string>("padding_mode", "a word") != mode)) {
        return std::nullopt;
    }
    std::vector<std::int64_t> sides{sizes[2], sizes[0], sizes[3], sizes[1]};
    for (std::size_t side = 0; side < sides.size(); ++side) {
        sides[side] += own[side % own.size()];
    }
    std::vector<MaybeValue> operands = node.operands;
    operands[0] = pad->operands[0];
    return graph.add("conv2d", operands,
                     with_option(with_option(node.options, "padding", sides), "padding_mode", mode));
}

}  // namespace

void recognise(Editor& graph) {
    using Rule = std::pair<std::string_view, MaybeValue (*)(Editor&, const Node&)>;
    graph.for_each_node([&](const Node& node) {
        for (const auto& [operation, rule] :
             {Rule{"mul", as_activation}, Rule{"div", as_activation}, Rule{"div", as_layernorm},
              Rule{"matmul", as_attention}, Rule{"matmul", as_linear}, Rule{"sum", as_additions},
              Rule{"conv2d", with_own_padding}}) {
            if (const MaybeValue found =
                    node.is_live && node.operation == operation ? rule(graph, node) : std::nullopt) {
                graph.replace(node.result(), *found);
            }
        }
    });
}

}  // namespace tilefuse::graph
