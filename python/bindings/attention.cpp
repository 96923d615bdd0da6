// Attention and the operations around it: the head split and merge, softmax and LayerNorm.
#include "tilefuse/ops/attention.h"

#include <nanobind/stl/tuple.h>

#include "bindings.h"
#include "tilefuse/ops/heads.h"
#include "tilefuse/ops/layernorm.h"
#include "tilefuse/ops/softmax.h"

namespace tilefuse::python {
namespace {

using Memory = std::optional<MemoryConfig>;
using Parameter = std::optional<Tensor>;

void bind_heads(nb::module_& module) {
    module.def(
        "split_heads",
        [](const Tensor& qkv, std::uint32_t num_heads, const Memory& memory) {
            const auto [query, key, value] = ops::split_heads(qkv, num_heads, {memory});
            return std::tuple(query, key, value);
        },
        "qkv"_a, "num_heads"_a, "memory"_a = nb::none(), ReleaseGil());
    module.def(
        "merge_heads", [](const Tensor& heads, const Memory& memory) { return ops::merge_heads(heads, {memory}); },
        "heads"_a, "memory"_a = nb::none(), ReleaseGil());
}

void bind_norms(nb::module_& module) {
    nb::class_<ops::LayerNormOptions>(module, "LayerNormOptions")
        .def(nb::init<float, Memory, Memory, std::optional<std::uint32_t>>(), "eps"_a, "memory"_a = nb::none(),
             "sum_memory"_a = nb::none(), "cores_per_row"_a = nb::none());
    module.def(
        "layernorm",
        [](const Tensor& x, const Parameter& weight, const Parameter& bias, const ops::LayerNormOptions& options) {
            return weight && bias ? ops::layernorm(x, *weight, *bias, options) : ops::plain_layernorm(x, options);
        },
        "x"_a, "weight"_a.none(), "bias"_a.none(), "options"_a, ReleaseGil());
    module.def(
        "add_layernorm",
        [](const Tensor& x, const Tensor& residual, const Parameter& weight, const Parameter& bias,
           const ops::LayerNormOptions& options) {
            const auto [sum, norm] = weight && bias ? ops::add_layernorm(x, residual, *weight, *bias, options)
                                                    : ops::add_plain_layernorm(x, residual, options);
            return std::pair(sum, norm);
        },
        "x"_a, "residual"_a, "weight"_a.none(), "bias"_a.none(), "options"_a, ReleaseGil());
    module.def(
        "softmax",
        [](const Tensor& x, float scale, const std::optional<Tensor>& mask, const Memory& memory) {
            return ops::softmax(x, {scale, mask, memory});
        },
        "x"_a, "scale"_a, "mask"_a = nb::none(), "memory"_a = nb::none(), ReleaseGil());
}

}  // namespace

void bind_attention(nb::module_& module) {
    bind_heads(module);
    bind_norms(module);
    nb::class_<ops::AttentionOptions>(module, "AttentionOptions")
        .def(nb::init<std::optional<Tensor>, std::optional<float>, bool, bool, std::optional<MathFidelity>, Memory>(),
             "mask"_a = nb::none(), "scale"_a = nb::none(), "truncate_scores"_a = false, "approximate"_a = false,
             "fidelity"_a = nb::none(), "memory"_a = nb::none());
    module.def("attention", &ops::attention, "query"_a, "key"_a, "value"_a, "options"_a, ReleaseGil());
    module.def("attention_from_qkv", &ops::attention_from_qkv, "qkv"_a, "num_heads"_a, "options"_a, ReleaseGil());
    module.def(
        "split_attention",
        [](const Tensor& query, const Tensor& key, const Tensor& value, std::string_view precision,
           const ops::AttentionOptions& options) {
            return ops::split_attention(query, key, value, ops::precision_named(precision), options);
        },
        "query"_a, "key"_a, "value"_a, "precision"_a, "options"_a, ReleaseGil());
    module.def(
        "split_attention_from_qkv",
        [](const Tensor& qkv, std::uint32_t num_heads, std::string_view precision,
           const ops::AttentionOptions& options) {
            return ops::split_attention_from_qkv(qkv, num_heads, ops::precision_named(precision), options);
        },
        "qkv"_a, "num_heads"_a, "precision"_a, "options"_a, ReleaseGil());
}

}  // namespace tilefuse::python
