// Attention's eager calls, which may give a split operand.
#include "tilefuse/ops/attention.h"

#include "bindings.h"

namespace tilefuse::python {

void bind_attention(nb::module_& module) {
    nb::class_<ops::AttentionOptions>(module, "AttentionOptions")
        .def(nb::init<std::optional<Tensor>, std::optional<float>, bool, bool, std::optional<MathFidelity>,
                      std::optional<MemoryConfig>, bool, bool, bool, bool>(),
             "mask"_a = nb::none(), "scale"_a = nb::none(), "truncate_scores"_a = false, "approximate"_a = false,
             "fidelity"_a = nb::none(), "memory"_a = nb::none(), "shares_exponentials"_a = true, "precise"_a = false,
             "levels_mask"_a = true, "truncation_gain"_a = true);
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
