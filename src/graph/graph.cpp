#include "tilefuse/graph/graph.h"

#include <algorithm>

#include "graph/editor.h"

namespace tilefuse::graph {
namespace {

void check_new_name(const std::vector<Editor::Port>& ports, const std::string& name) {
    ops::Checks("graph").that(std::ranges::count(ports, name, &Editor::Port::name) == 0, "the name {} is taken", name);
}

}  // namespace

Graph::Graph() : editor_(std::make_unique<Editor>()) {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

Editor& Graph::editor() const {
    ops::Checks("graph").that(editor_ != nullptr, "it has been compiled, and can no longer be used");
    return *editor_;
}

Value Graph::input(const std::string& name, const Shape& shape, ElementType type) {
    check_new_name(editor().inputs, name);
    const Value value = editor().add_value({shape, type});
    return editor().inputs.emplace_back(Editor::Port{name, value}).value;
}

Value Graph::byte_input(const std::string& name, const Shape& shape) {
    const Value value = input(name, shape, ElementType::Integer);
    editor().inputs.back().holds_bytes = true;
    return value;
}

Value Graph::device_input(const std::string& name, const TensorSpec& spec) {
    const Value value = input(name, spec.shape);
    editor().inputs.back().device_spec = spec;
    return value;
}

Value Graph::constant(ops::Array values, ElementType type) {
    const Value value = editor().constant(std::move(values));
    editor()[value].type = type;
    return value;
}

std::vector<Value> Graph::add(const std::string& operation, const std::vector<std::optional<Value>>& operands,
                              const ops::Options& options, const std::string& origin) {
    const ops::Checks check(operation);
    check.that(editor().node_count() < kMaxNodes, "a graph may have at most {} nodes", kMaxNodes);
    check.that(!editor().has_integers(operands) || ops::definition_of(operation).typing != ops::Typing::Computes,
               "it does not take integers that depend on an input");
    Node& node = editor().add_node(operation, operands, options);
    if (!origin.empty()) {
        node.origins.push_back(origin);
    }
    return node.results;
}

Value Graph::as_float(Value value, const std::string& origin) { return cast(value, ElementType::Float, origin); }

Value Graph::as_integer(Value value, const std::string& origin) {
    const bool is_whole = type(value) != ElementType::Float;
    return cast(is_whole ? value : add("trunc", {value}, {}, origin).front(), ElementType::Integer, origin);
}

Value Graph::cast(Value value, ElementType wanted, const std::string& origin) {
    // Only integers have a format of their own.
    const Value result = type(value) == ElementType::Integer || wanted == ElementType::Integer
                             ? add("cast", {value}, {{"to", static_cast<int>(wanted)}}, origin).front()
                             : add("reshape", {value}, {{"shape", shape(value)}}, origin).front();
    editor()[result].type = wanted;
    return result;
}

void Graph::label(Value value, const std::string& name) { editor()[value].label = name; }

void Graph::output(const std::string& name, Value value) {
    check_new_name(editor().outputs, name);
    editor().outputs.push_back({name, value});
    ++editor()[value].output_uses;
}

const Shape& Graph::shape(Value value) const { return editor().shape(value); }
ElementType Graph::type(Value value) const { return editor()[value].type; }

}  // namespace tilefuse::graph
