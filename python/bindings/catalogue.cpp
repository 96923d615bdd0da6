// The operations by name. tilefuse.ops makes a function of each signature.
#include "options.h"
#include "tilefuse/ops/compose.h"

namespace tilefuse::python {
namespace {

using ops::Parameter;

PythonOption to_python(const ops::Option& option) {
    if (const auto* numbers = std::get_if<ops::Option::Numbers>(&option.value)) {
        return *numbers;
    }
    const auto* text = std::get_if<std::string>(&option.value);
    return text != nullptr ? PythonOption(*text) : std::nullopt;
}

std::vector<Tensor> call(const std::string& name,
                         const std::vector<std::optional<std::variant<Tensor, DenseArray<const float>>>>& operands,
                         const PythonOptions& options) {
    std::vector<ops::Argument> arguments(operands.size());
    for (std::size_t index = 0; index < operands.size(); ++index) {
        if (const auto& operand = operands[index]) {
            const auto* tensor = std::get_if<Tensor>(&*operand);
            arguments[index] = tensor != nullptr ? ops::Argument(*tensor) : array_from(std::get<1>(*operand));
        }
    }
    const nb::gil_scoped_release released;
    return ops::call(name, arguments, options_from(options));
}

/// A formula's terms are private to the library, so Python holds one by a handle.
struct FormulaHandle {
    ops::Formula formula;
};

std::optional<FormulaHandle> handle_of(const std::optional<ops::Formula>& formula) {
    return formula ? std::optional(FormulaHandle{*formula}) : std::nullopt;
}

void bind_formula(nb::module_& module) {
    nb::class_<FormulaHandle>(module, "Formula", "Element-wise operations that run as one program.")
        .def_static(
            "of_tensor", [](std::uint32_t index) { return handle_of(ops::formula_of_tensor(index)); }, "index"_a)
        .def_static(
            "of_number", [](double value) { return FormulaHandle{ops::formula_of_number(value)}; }, "value"_a)
        .def_static(
            "compose",
            [](const std::string& name, const std::vector<FormulaHandle>& arguments, const PythonOptions& options) {
                std::vector<ops::Formula> formulas(arguments.size());
                std::ranges::transform(arguments, formulas.begin(), &FormulaHandle::formula);
                return handle_of(ops::compose(name, formulas, options_from(options)));
            },
            "name"_a, "arguments"_a, "options"_a, "None if it is too much for one program.")
        .def(
            "run",
            [](const FormulaHandle& self, const std::vector<Tensor>& tensors, const MemoryConfig& memory) {
                return ops::call("elementwise", {tensors.begin(), tensors.end()},
                                 {{"formula", self.formula}, {"memory_config", memory}})
                    .front();
            },
            "tensors"_a, "memory"_a, ReleaseGil(), "The result has the format of the first tensor.");
}

}  // namespace

void bind_catalogue(nb::module_& module) {
    bind_formula(module);
    using Kind = Parameter::Kind;
    nb::enum_<Kind>(module, "ParameterKind")
        .value("Tensor", Kind::Tensor)
        .value("Tensors", Kind::Tensors)
        .value("Weight", Kind::Weight)
        .value("Flag", Kind::Flag)
        .value("Integer", Kind::Integer)
        .value("Integers", Kind::Integers)
        .value("Number", Kind::Number)
        .value("Numbers", Kind::Numbers)
        .value("Text", Kind::Text)
        .value("Format", Kind::Format)
        .value("Memory", Kind::Memory)
        .value("Formula", Kind::Formula);
    nb::class_<Parameter>(module, "Parameter")
        .def_ro("name", &Parameter::name)
        .def_ro("kind", &Parameter::kind)
        .def_prop_ro("is_operand", &Parameter::is_operand)
        .def_prop_ro("is_required", [](const Parameter& self) { return !self.fallback; })
        .def_prop_ro("fallback", [](const Parameter& self) { return to_python(self.fallback.value_or(ops::Option())); })
        .def_prop_ro("is_keyword", [](const Parameter& self) { return self.access == Parameter::Access::Keyword; })
        .def_prop_ro("is_graph_only",
                     [](const Parameter& self) { return self.access == Parameter::Access::GraphOnly; });
    nb::class_<ops::Example>(module, "Example")
        .def_ro("name", &ops::Example::name)
        .def_ro("operands", &ops::Example::operands)
        .def_ro("tolerance", &ops::Example::tolerance)
        .def_ro("format", &ops::Example::format)
        .def_prop_ro("options", [](const ops::Example& self) {
            PythonOptions options;
            for (const auto& [name, option] : self.options) {
                options[name] = to_python(option);
            }
            return options;
        });
    nb::class_<ops::Signature>(module, "Signature")
        .def_ro("name", &ops::Signature::name)
        .def_ro("summary", &ops::Signature::summary)
        .def_ro("parameters", &ops::Signature::parameters)
        .def_ro("examples", &ops::Signature::examples);
    module.def("signatures", &ops::signatures);
    module.def("call", &call, "name"_a, "operands"_a, "options"_a);
}

}  // namespace tilefuse::python
