// The vision transformer's encoder.
#include "tilefuse/models/encoder.h"

#include <nanobind/stl/function.h>

#include "bindings.h"
#include "tilefuse/core/error.h"

namespace tilefuse::python {
namespace {

using models::Encoder;
using models::EncoderConfig;
using models::EncoderMode;
using Channels = std::array<float, 3>;
using PythonWeights = std::function<std::optional<DenseArray<const float>>(const std::string& name)>;

void make_config(EncoderConfig* self, std::uint32_t width, std::uint32_t layers, std::uint32_t heads,
                 std::uint32_t mlp_width, std::uint32_t patch_size, float layernorm_eps, std::string_view activation,
                 Channels image_mean, Channels image_std, bool precise, bool fast, bool truncation_gain) {
    if (precise && fast) {
        throw InvalidInput("encoder: it cannot be both precise and fast");
    }
    const EncoderMode mode = precise ? EncoderMode::Precise : fast ? EncoderMode::Fast : EncoderMode::Default;
    new (self) EncoderConfig{
        width,      layers,    heads, mlp_width,      patch_size, layernorm_eps, ops::activation_named(activation),
        image_mean, image_std, mode,  truncation_gain};
}

void make_encoder(Encoder* self, Backend& backend, const EncoderConfig& config, std::uint32_t height,
                  std::uint32_t width, const PythonWeights& weights) {
    new (self) Encoder(backend, config, {height, width}, [&](const std::string& name) {
        const auto array = weights(name);
        return array ? std::optional(std::vector(array->data(), array->data() + array->size())) : std::nullopt;
    });
}

auto forward(const Encoder& self, const DenseArray<const std::uint8_t>& pixels,
             const std::optional<models::Progress>& progress) {
    std::vector<float> features;
    {
        const nb::gil_scoped_release released;
        features = self.forward({pixels.data(), pixels.size()}, progress.value_or(nullptr));
    }
    return to_numpy<float>(std::move(features), {self.tokens(), self.config().width});
}

}  // namespace

void bind_encoder(nb::module_& module) {
    const EncoderConfig defaults;
    nb::class_<EncoderConfig>(module, "EncoderConfig", "The sizes of a DINOv2 or ViT encoder, and its arithmetic.")
        .def("__init__", &make_config, nb::kw_only(), "width"_a, "layers"_a, "heads"_a, "mlp_width"_a, "patch_size"_a,
             "layernorm_eps"_a = defaults.layernorm_eps, "activation"_a = "gelu", "image_mean"_a = defaults.image_mean,
             "image_std"_a = defaults.image_std, "precise"_a = false, "fast"_a = false, "truncation_gain"_a = true)
        .def_ro("width", &EncoderConfig::width)
        .def_ro("layers", &EncoderConfig::layers)
        .def_ro("heads", &EncoderConfig::heads)
        .def_ro("mlp_width", &EncoderConfig::mlp_width)
        .def_ro("patch_size", &EncoderConfig::patch_size);

    nb::class_<Encoder>(module, "Encoder", "An encoder's weights on a backend, for images of one size.")
        .def("__init__", &make_encoder, "backend"_a, "config"_a, "height"_a, "width"_a, "weights"_a, ReleaseGil(),
             "`weights(name)` gives a checkpoint's tensor as float32, or None if it has none of that name.")
        .def_prop_ro("tokens", &Encoder::tokens)
        .def_prop_ro(
            "patch_grid",
            [](const Encoder& self) { return std::pair(self.patch_grid().height, self.patch_grid().width); },
            "Patches down and across.")
        .def("programs", &Encoder::programs, ReleaseGil(),
             "The launches of one forward pass, for `Emulator.precompile`.")
        .def("forward", &forward, "pixels"_a, "progress"_a.none() = nb::none(),
             "uint8 [height, width, 3] to float32 [tokens, width]. `progress(done, total)` counts layers.");
}

}  // namespace tilefuse::python
