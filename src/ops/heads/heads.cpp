#include "tilefuse/ops/heads.h"

#include "ops/heads/plan.h"
#include "ops/lowering/definition.h"

namespace tilefuse::ops {
namespace {

std::optional<std::uint32_t> heads_to_split(const Use& use) {
    return use.has("num_heads") ? std::optional(use.count("num_heads", 0)) : std::nullopt;
}

std::vector<Shape> moved_shapes(const Use& use) {
    const TensorSpec input{use.shape(0)};
    if (const std::optional<std::uint32_t> heads = heads_to_split(use)) {
        return {3, {input.batches(), *heads, input.rows(), fused_head_size(use.check(), input, *heads)}};
    }
    use.check().rank("the input", input, 4, 4);
    return {{input.shape[0], input.rows(), input.shape[1] * input.columns()}};
}

std::vector<Operand> lower_heads(Lowering& lowering, Operands x, const Use& use) {
    const Stored input = lowering.place(*x[0]);
    Sequence::Specs outputs;
    for (const Shape& shape : moved_shapes(use)) {
        outputs.push_back({shape, input.spec.format});
    }
    return lowering.add_plain_step(
        input, outputs,
        [heads = heads_to_split(use)](const TensorSpec& input, const MemoryConfig& memory, const Target& target) {
            return cached_plan(plan_heads, {input, heads, memory}, target);
        });
}

}  // namespace

std::vector<Definition> define_heads() {
    const auto example = [](const char* name, Shape shape, DataFormat format, Options options = {}) {
        return Example{name, {std::move(shape)}, std::move(options), {}, format};
    };
    return {
        {{"split_heads",
          "`[B, S, 3*H*D]` to Q, K and V, each `[B, H, S, D]`. Takes tiled bf16, fp32 or Bfp8_b.",
          {{"qkv"}, {"num_heads", Kind::Integer}},
          {example("bf16", {2, 40, 384}, DataFormat::Float16_b, {{"num_heads", 2}}),
           example("fp32-odd", {2, 40, 216}, DataFormat::Float32, {{"num_heads", 3}}),
           example("bfp8-odd", {2, 33, 480}, DataFormat::Bfp8_b, {{"num_heads", 2}})},
          {"query", "key", "value"}},
         moved_shapes,
         lower_heads},
        {{"merge_heads",
          "`[B, H, S, D]` to `[B, S, H*D]`. Takes tiled bf16, fp32 or Bfp8_b.",
          {{"heads"}},
          {example("bf16", {2, 2, 40, 64}, DataFormat::Float16_b),
           example("fp32-odd", {2, 3, 40, 24}, DataFormat::Float32),
           example("bfp8-odd", {2, 2, 33, 80}, DataFormat::Bfp8_b)}},
         moved_shapes,
         lower_heads},
    };
}

QueryKeyValue split_heads(const Tensor& qkv, std::uint32_t num_heads, const HeadsOptions& options) {
    const std::vector<Tensor> outputs =
        call("split_heads", {qkv}, {{"num_heads", num_heads}, {"memory_config", options.memory}});
    return {outputs[0], outputs[1], outputs[2]};
}

Tensor merge_heads(const Tensor& heads, const HeadsOptions& options) {
    return call("merge_heads", {heads}, {{"memory_config", options.memory}}).front();
}

}  // namespace tilefuse::ops
