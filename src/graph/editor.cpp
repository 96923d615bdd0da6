#include "graph/editor.h"

#include <algorithm>
#include <map>

namespace tilefuse::graph {
namespace {

void check_size(const ops::Checks& check, const Shape& shape) {
    check.that(shape.size() <= Graph::kMaxRank, "a tensor may have at most {} axes, but one has shape {}",
               Graph::kMaxRank, shape);
    const std::uint64_t count = ops::element_count(shape);
    check.that(count >= 1 && count <= Graph::kMaxElements,
               "a tensor must have from 1 to {} elements, but one has shape {}", Graph::kMaxElements, shape);
}

ElementType type_of(const Editor& graph, const Node& node, ops::Typing typing) {
    using enum ops::Typing;
    if (typing == Locates || ((typing == Counts || typing == Selects) && graph.has_integers(node.operands))) {
        return ElementType::Integer;
    }
    if (typing == Moves || typing == Selects) {
        return graph[*node.operands.back()].type;
    }
    return typing == Compares ? ElementType::Bool : ElementType::Float;
}

}  // namespace

Value Editor::add_value(ValueInfo info) {
    check_size(ops::Checks("graph"), info.shape);
    values_.push_back(std::move(info));
    return {static_cast<std::uint32_t>(values_.size() - 1)};
}

ValueInfo& Editor::operator[](Value value) { return const_cast<ValueInfo&>(std::as_const(*this)[value]); }

const ValueInfo& Editor::operator[](Value value) const {
    ops::Checks("graph").that(value.id < values_.size(), "it has no value {}", value.id);
    return values_[value.id];
}

bool Editor::has_integers(const std::vector<MaybeValue>& values) const {
    return std::ranges::any_of(values,
                               [&](const MaybeValue& x) { return x && (*this)[*x].type == ElementType::Integer; });
}

ops::Use Editor::use_of(const Node& node) const {
    std::vector<std::optional<Shape>> shapes;
    shapes.reserve(node.operands.size());
    for (const MaybeValue& operand : node.operands) {
        shapes.push_back(operand ? std::optional(shape(*operand)) : std::nullopt);
    }
    return {ops::definition_of(node.operation).signature, std::move(shapes), node.options};
}

Node& Editor::add_node(const std::string& operation, std::vector<MaybeValue> operands, const ops::Options& options) {
    const ops::Definition& definition = ops::definition_of(operation);
    Node draft{operation, std::move(operands), {}, options, {}, position_.value_or(nodes_.size())};
    const ops::Use use = use_of(draft);
    const std::vector<Shape> shapes = definition.infer(use);
    std::ranges::for_each(shapes, [&](const Shape& shape) { check_size(use.check(), shape); });
    draft.operands.resize(use.operand_count());

    const ElementType type = type_of(*this, draft, definition.typing);
    Node& node = nodes_.emplace_back(std::move(draft));
    for (const MaybeValue& operand : node.operands) {
        if (operand) {
            (*this)[*operand].users.push_back(&node);
        }
    }
    for (const Shape& shape : shapes) {
        node.results.push_back(add_value({.shape = shape, .type = type, .producer = &node}));
    }
    return node;
}

void Editor::replace(Value old, Value next) {
    ValueInfo& from = (*this)[old];
    ValueInfo& to = (*this)[next];
    ops::Checks("graph").that(from.shape == to.shape, "a pass would change a shape from {} to {}", from.shape,
                              to.shape);
    for (Node* user : std::exchange(from.users, {})) {
        std::ranges::replace(user->operands, MaybeValue(old), MaybeValue(next));
        to.users.push_back(user);
    }
    for (auto output = outputs.begin(); from.output_uses > 0; ++output) {
        if (output->value == old) {
            output->value = next;
            --from.output_uses;
            ++to.output_uses;
        }
    }
    to.label = from.label.empty() ? to.label : from.label;
    Node* heir = to.producer != nullptr || to.users.empty() ? to.producer : to.users.front();
    std::vector<std::string> origins;
    drop_if_unused(old, origins);
    if (heir != nullptr) {
        heir->origins.insert(heir->origins.end(), origins.rbegin(), origins.rend());
    }
}

void Editor::drop_if_unused(Value value, std::vector<std::string>& origins) {
    const auto is_unused = [&](Value each) { return (*this)[each].users.empty() && (*this)[each].output_uses == 0; };
    for (std::vector<Value> pending{value}; !pending.empty();) {
        const Value next = pending.back();
        pending.pop_back();
        ValueInfo& info = (*this)[next];
        Node* node = info.producer;
        if (is_unused(next)) {
            info.constant.reset();
        }
        if (node == nullptr || !node->is_live || !std::ranges::all_of(node->results, is_unused)) {
            continue;
        }
        node->is_live = false;
        origins.insert(origins.end(), node->origins.rbegin(), node->origins.rend());
        for (const MaybeValue& operand : node->operands) {
            if (operand) {
                std::erase((*this)[*operand].users, node);
                pending.push_back(*operand);
            }
        }
    }
}

void Editor::prune() {
    std::vector<std::string> origins;
    for (std::uint32_t id = 0; id < values_.size(); ++id) {
        drop_if_unused({id}, origins);
    }
}

void Editor::for_each_node(const std::function<void(Node&)>& rule) {
    // Rules add to the list, so it is walked by index.
    for (std::size_t index = 0; index < nodes_.size(); ++index) {  // NOLINT(modernize-loop-convert)
        if (Node& node = nodes_[index]; node.is_live) {
            position_ = node.position;
            rule(node);
        }
    }
}

void Editor::for_each(std::string_view operation, const std::function<void(Editor&, const Node&)>& rule) {
    for (const Node* node : in_order()) {
        if (node->is_live && node->operation == operation) {
            position_ = node->position;
            rule(*this, *node);
        }
    }
}

std::vector<const Node*> Editor::in_order() const {
    std::map<const Node*, std::pair<std::size_t, std::size_t>> index_and_waits;
    std::map<std::pair<std::size_t, std::size_t>, const Node*> ready;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        const Node& node = nodes_[index];
        const auto waits = std::ranges::count_if(
            node.operands, [&](const MaybeValue& operand) { return operand && (*this)[*operand].producer != nullptr; });
        index_and_waits[&node] = {index, waits};
        if (node.is_live && waits == 0) {
            ready[{node.position, index}] = &node;
        }
    }
    std::vector<const Node*> order;
    while (!ready.empty()) {
        order.push_back(ready.extract(ready.begin()).mapped());
        for (const Value result : order.back()->results) {
            for (const Node* user : (*this)[result].users) {
                if (auto& [index, waits] = index_and_waits[user]; --waits == 0) {
                    ready[{user->position, index}] = user;
                }
            }
        }
    }
    return order;
}

const Node* Editor::made_by(Value value, std::string_view operation) const {
    const Node* node = (*this)[value].producer;
    return node != nullptr && node->operation == operation ? node : nullptr;
}

bool Editor::has_one_user(Value value) const {
    const ValueInfo& info = (*this)[value];
    return info.output_uses == 0 && std::ranges::adjacent_find(info.users, std::not_equal_to()) == info.users.end();
}

std::optional<float> Editor::uniform(Value value) const {
    const std::optional<ops::Array>& constant = (*this)[value].constant;
    if (!constant || std::ranges::adjacent_find(constant->values(), std::not_equal_to()) != constant->values().end()) {
        return std::nullopt;
    }
    return constant->values().front();
}

}  // namespace tilefuse::graph
