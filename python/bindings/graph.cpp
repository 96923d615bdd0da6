// Graphs and compiled networks.
#include <nanobind/stl/function.h>

#include "options.h"
#include "tilefuse/graph/network.h"

namespace tilefuse::python {
namespace {

using graph::ElementType;
using graph::Graph;
using graph::Network;
using graph::Value;
using Inputs = std::vector<DenseArray<const float>>;
using Floats = nb::ndarray<nb::numpy, float>;
using Watch = std::function<void(const std::string&, Floats)>;

Floats floats_of(std::vector<float> values, const Shape& shape) {
    return to_numpy<float>(std::move(values), {shape.begin(), shape.end()});
}

void write_inputs(const Network& self, const Inputs& inputs) {
    std::vector<std::span<const float>> spans;
    for (const auto& input : inputs) {
        spans.emplace_back(input.data(), input.size());
    }
    const nb::gil_scoped_release released;
    self.write_inputs(spans);
}

void launch(const Network& self, const std::optional<graph::Progress>& progress, const std::optional<Watch>& watch) {
    graph::RunOptions options{progress.value_or(nullptr)};
    if (watch) {
        options.watch = [&](const std::string& label, const Shape& shape, std::vector<float> values) {
            const nb::gil_scoped_acquire gil;
            (*watch)(label, floats_of(std::move(values), shape));
        };
    }
    const nb::gil_scoped_release released;
    self.launch(options);
}

std::vector<Floats> read_outputs(const Network& self) {
    std::vector<std::vector<float>> values;
    {
        const nb::gil_scoped_release released;
        values = self.read_outputs();
    }
    std::vector<Floats> outputs;
    outputs.reserve(values.size());
    for (std::vector<float>& each : values) {
        outputs.push_back(floats_of(std::move(each), self.outputs()[outputs.size()].shape));
    }
    return outputs;
}

void bind_builder(nb::module_& module) {
    nb::enum_<ElementType>(module, "ElementType")
        .value("Float", ElementType::Float)
        .value("Bool", ElementType::Bool)
        .value("Integer", ElementType::Integer);
    nb::class_<Value>(module, "Value", "A tensor of one graph.").def_ro("id", &Value::id);
    nb::class_<Graph>(module, "Graph", "A network as operations of the catalogue on typed tensors of fixed shapes.")
        .def(nb::init<>())
        .def_ro_static("MAX_NODES", &Graph::kMaxNodes)
        .def_ro_static("MAX_ELEMENTS", &Graph::kMaxElements)
        .def("input", &Graph::input, "name"_a, "shape"_a, "type"_a = ElementType::Float)
        .def("byte_input", &Graph::byte_input, "name"_a, "shape"_a)
        .def(
            "constant",
            [](Graph& self, const DenseArray<const float>& values, ElementType type) {
                return self.constant(array_from(values), type);
            },
            "values"_a, "type"_a = ElementType::Float)
        .def(
            "add",
            [](Graph& self, const std::string& operation, const std::vector<std::optional<Value>>& operands,
               const PythonOptions& options,
               const std::string& origin) { return self.add(operation, operands, options_from(options), origin); },
            "operation"_a, "operands"_a, "options"_a, "origin"_a = "")
        .def("as_float", &Graph::as_float, "value"_a, "origin"_a = "")
        .def("as_integer", &Graph::as_integer, "value"_a, "origin"_a = "")
        .def("label", &Graph::label, "value"_a, "name"_a)
        .def("output", &Graph::output, "name"_a, "value"_a)
        .def("shape", &Graph::shape, "value"_a)
        .def("type", &Graph::type, "value"_a);
}

}  // namespace

void bind_graph(nb::module_& module) {
    bind_builder(module);
    nb::class_<Network>(module, "Network", "A graph that has been compiled for a backend. That uses the graph up.")
        .def(
            "__init__",
            [](Network* self, Backend& backend, Graph& graph, std::string_view precision,
               const std::optional<graph::Progress>& progress, bool truncation_gain,
               const std::map<std::string, std::string>& node_precisions) {
                graph::CompileOptions options{graph::precision_named(precision), progress.value_or(nullptr),
                                              /*names_programs=*/true, truncation_gain};
                for (const auto& [origin, name] : node_precisions) {
                    options.node_precisions[origin] = graph::precision_named(name);
                }
                const nb::gil_scoped_release released;
                new (self) Network(backend, std::move(graph), options);
            },
            "backend"_a, "graph"_a, "precision"_a = "default", "progress"_a.none() = nb::none(),
            "truncation_gain"_a = true, "node_precisions"_a = nb::dict())
        .def("programs", &Network::programs, ReleaseGil(), "The launches of one run, for `Emulator.precompile`.")
        .def_prop_ro("origins", &Network::origins, "For each program, the origins of the nodes that it stands for.")
        .def_prop_ro("labels", &Network::labels, "Those that `watch` gets.")
        .def("write_inputs", &write_inputs, "inputs"_a)
        .def("launch", &launch, "progress"_a.none() = nb::none(), "watch"_a.none() = nb::none())
        .def("read_outputs", &read_outputs);
}

}  // namespace tilefuse::python
