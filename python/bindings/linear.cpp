// The linear family. tilefuse.ops wraps these for the tensors of either ttnn.
#include "tilefuse/ops/linear.h"

#include "bindings.h"

namespace tilefuse::python {
namespace {

using OptionalMemory = std::optional<MemoryConfig>;
/// Each part with its skip.
using Parts = std::vector<std::pair<Tensor, std::optional<Tensor>>>;

std::vector<ops::InputPart> input_parts(const Parts& parts) {
    std::vector<ops::InputPart> result;
    for (const auto& [x, skip] : parts) {
        result.push_back({x, skip});
    }
    return result;
}

void bind_operand(nb::module_& module) {
    using ops::SplitOperand;
    nb::class_<SplitOperand>(module, "SplitOperand", "An activation as the terms that a high-precision linear takes.")
        .def_ro("tensor", &SplitOperand::tensor)
        .def_prop_ro("precision", [](const SplitOperand& self) { return name_of(self.precision); });
    module.def(
        "split_operand",
        [](const Parts& parts, std::string_view precision, std::optional<Tensor> skip, OptionalMemory memory) {
            return ops::split_operand(input_parts(parts), ops::precision_named(precision),
                                      {std::move(skip), std::move(memory)});
        },
        "parts"_a, "precision"_a, "skip"_a.none(), "memory"_a.none(), ReleaseGil());
}

void bind_weight(nb::module_& module) {
    using ops::PreparedWeight;
    using Matrix = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
    nb::class_<PreparedWeight>(module, "PreparedWeight", "A weight and its bias on a device, as `linear` reads them.")
        .def_prop_ro("precision", [](const PreparedWeight& self) { return name_of(self.precision()); })
        .def_prop_ro("in_features", &PreparedWeight::in_features)
        .def_prop_ro("out_features", &PreparedWeight::out_features)
        .def_prop_ro("has_bias", &PreparedWeight::has_bias)
        .def_prop_ro(
            "is_balanced", [](const PreparedWeight& self) { return self.balanced() != nullptr; },
            "Whether `linear` first scales its input, as a `block` weight with uneven columns needs.");
    module.def(
        "prepare_weight",
        [](Backend& backend, const Matrix& weight, const std::optional<DenseArray<const float>>& bias,
           std::string_view precision, const OptionalMemory& memory, const std::vector<std::uint32_t>& part_widths) {
            const ops::HostWeight host{{weight.data(), weight.size()},
                                       static_cast<std::uint32_t>(weight.shape(0)),
                                       static_cast<std::uint32_t>(weight.shape(1)),
                                       bias ? std::span(bias->data(), bias->size()) : std::span<const float>()};
            return ops::prepare_weight(backend, host,
                                       {ops::precision_named(precision), memory.value_or(kDram), part_widths});
        },
        "backend"_a, "weight"_a, "bias"_a.none(), "precision"_a, "memory"_a.none(), "part_widths"_a, ReleaseGil());
}

void bind_product(nb::module_& module) {
    using ops::LinearOptions;
    nb::class_<LinearOptions>(module, "LinearOptions")
        .def(
            "__init__",
            [](LinearOptions* self, std::optional<Tensor> skip, std::optional<std::string_view> activation,
               std::optional<DataFormat> format, OptionalMemory memory, std::optional<MathFidelity> fidelity) {
                new (self) LinearOptions{std::move(skip),
                                         activation ? ops::activation_named(*activation) : ops::Activation::None,
                                         format, std::move(memory), fidelity};
            },
            "skip"_a.none(), "activation"_a.none(), "format"_a.none(), "memory"_a.none(), "fidelity"_a.none());
    module.def(
        "linear",
        [](const Parts& parts, const ops::PreparedWeight& weight, const LinearOptions& options) {
            return ops::linear(input_parts(parts), weight, options);
        },
        "parts"_a, "weight"_a, "options"_a, ReleaseGil());
    module.def(
        "linear",
        nb::overload_cast<const ops::SplitOperand&, const ops::PreparedWeight&, const LinearOptions&>(&ops::linear),
        "operand"_a, "weight"_a, "options"_a, ReleaseGil());
}

}  // namespace

void bind_linear(nb::module_& module) {
    bind_operand(module);
    bind_weight(module);
    bind_product(module);
}

}  // namespace tilefuse::python
