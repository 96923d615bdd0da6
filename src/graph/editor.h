// A graph's nodes and values, and the edits that passes make.
#pragma once

#include <deque>
#include <string_view>

#include "ops/lowering/definition.h"
#include "tilefuse/graph/graph.h"

namespace tilefuse::graph {

using MaybeValue = std::optional<Value>;

struct Node {
    std::string operation;
    std::vector<MaybeValue> operands;  ///< one for each that the operation has
    std::vector<Value> results;
    ops::Options options;
    std::vector<std::string> origins = {};
    std::size_t position = 0;  ///< of the caller's node that it comes from
    bool is_live = true;

    Value operand(std::size_t index) const { return *operands.at(index); }
    Value result() const { return results.front(); }
};

struct ValueInfo {
    Shape shape;
    ElementType type = ElementType::Float;
    std::string label = {};
    std::optional<ops::Array> constant = std::nullopt;
    Node* producer = nullptr;
    std::vector<Node*> users = {};  ///< once for each use
    std::uint32_t output_uses = 0;
};

/// Passes never change a value: they add nodes, and `replace` an old result by a new one that is equal. So a label that
/// survives still names what its value holds.
class Editor {
public:
    struct Port {
        std::string name;
        Value value;
        std::optional<TensorSpec> device_spec = std::nullopt;
        bool holds_bytes = false;
    };

    Value add_value(ValueInfo info);
    Value constant(ops::Array values) { return add_value({.shape = values.shape(), .constant = std::move(values)}); }
    Node& add_node(const std::string& operation, std::vector<MaybeValue> operands, const ops::Options& options = {});
    Value add(const std::string& operation, std::vector<MaybeValue> operands, const ops::Options& options = {}) {
        return add_node(operation, std::move(operands), options).result();
    }

    /// Whatever used `old` uses `next`. Nodes that this leaves unused go, and `next` takes over their origins.
    void replace(Value old, Value next);
    /// Drops the nodes that lead to no output.
    void prune();

    /// Calls `rule(node)` for each live node, those that rules add included.
    void for_each_node(const std::function<void(Node&)>& rule);
    /// The same for the nodes of one operation that are there at the start.
    void for_each(std::string_view operation, const std::function<void(Editor&, const Node&)>& rule);
    /// The live nodes, each after those that it needs, and otherwise in the caller's order.
    std::vector<const Node*> in_order() const;
    std::size_t node_count() const { return nodes_.size(); }

    ValueInfo& operator[](Value value);
    const ValueInfo& operator[](Value value) const;
    const Shape& shape(Value value) const { return (*this)[value].shape; }
    bool has_integers(const std::vector<MaybeValue>& values) const;
    ops::Use use_of(const Node& node) const;

    /// The node that makes a value, if it is that operation.
    const Node* made_by(Value value, std::string_view operation) const;
    /// Whether it is no output, and one node alone uses it.
    bool has_one_user(Value value) const;
    /// `made_by`, for a value that has one user.
    const Node* made_alone_by(Value value, std::string_view operation) const {
        return has_one_user(value) ? made_by(value, operation) : nullptr;
    }
    /// The value of a constant whose elements are all the same.
    std::optional<float> uniform(Value value) const;

    std::vector<Port> inputs;
    std::vector<Port> outputs;

private:
    void drop_if_unused(Value value, std::vector<std::string>& origins);

    std::deque<Node> nodes_;
    std::deque<ValueInfo> values_;
    std::optional<std::size_t> position_;  // of the node that a rule is at
};

}  // namespace tilefuse::graph
