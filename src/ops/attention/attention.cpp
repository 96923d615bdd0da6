#include "tilefuse/ops/attention.h"

#include "ops/attention/plan.h"
#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "ops/common/plan_cache.h"
#include "ops/heads/plan.h"
#include "ops/softmax/level.h"
#include "tilefuse/ops/heads.h"

namespace tilefuse::ops {
namespace {

/// Q, K and V, which are one tensor if `fused_heads` is set.
struct HeadTensors {
    QueryKeyValue tensors;
    std::optional<std::uint32_t> fused_heads = std::nullopt;

    bool has_whole_tiles() const { return fused_heads || tensors.query.spec().columns() % kTileSide == 0; }
};

HeadTensors operands_of(const Tensor& qkv, std::uint32_t num_heads) {
    if (fused_head_size(Checks("attention"), qkv.spec(), num_heads) % kTileSide == 0) {
        return {{qkv, qkv, qkv}, num_heads};
    }
    return {split_heads(qkv, num_heads)};
}

Tensor launch(const HeadTensors& operands, const AttentionOptions& options, std::optional<Precision> split) {
    const auto& [query, key, value] = operands.tensors;
    AttentionProblem problem{.query = query.spec(),
                             .key = key.spec(),
                             .value = value.spec(),
                             .scale = options.scale,
                             .truncate_scores = options.truncate_scores,
                             .approximate = options.approximate,
                             .precise = options.precise,
                             .truncation_gain = options.truncation_gain,
                             .shares_exponentials = options.shares_exponentials,
                             .fidelity = options.fidelity,
                             .split = split,
                             .memory = output_memory(options.memory, query.spec())};
    if (operands.fused_heads) {
        const std::uint32_t tiles = query.spec().columns() / 3 / kTileSide;
        problem.first_tiles = {0, tiles, 2 * tiles};
        problem.heads = {*operands.fused_heads, tiles * kTileSide / *operands.fused_heads};
    }
    std::vector<Tensor> inputs = {query, key, value};
    if (options.mask) {
        inputs.push_back(options.levels_mask ? levelled(Checks("attention"), *options.mask) : *options.mask);
        problem.mask = inputs.back().spec();
    }
    return plan_and_run(plan_attention, problem, inputs).front();
}

/// Heads that end inside a tile are merged by a second program.
Tensor attend(const HeadTensors& operands, AttentionOptions options) {
    if (operands.has_whole_tiles()) {
        return launch(operands, options, std::nullopt);
    }
    const MemoryConfig memory = output_memory(std::exchange(options.memory, {}), operands.tensors.query.spec());
    return merge_heads(launch(operands, options, std::nullopt), {memory});
}

SplitOperand attend_and_split(const HeadTensors& operands, Precision precision, const AttentionOptions& options) {
    const Checks checks("attention");
    checks.that(precision == Precision::HiLo || precision == Precision::Block,
                "the output can be split for hilo or block, not for {}", name_of(precision));
    const TensorSpec& query = operands.tensors.query.spec();
    if (!operands.has_whole_tiles()) {
        return split_operand({{attend(operands, options)}}, precision, {.memory = options.memory});
    }
    Tensor terms = launch(operands, options, precision);
    const std::uint32_t width = operands.fused_heads ? query.columns() / 3 : query.shape[1] * query.columns();
    return {std::move(terms), precision, {{width, true}}};
}

}  // namespace

Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value, const AttentionOptions& options) {
    return attend({{query, key, value}}, options);
}

Tensor attention_from_qkv(const Tensor& qkv, std::uint32_t num_heads, const AttentionOptions& options) {
    return attend(operands_of(qkv, num_heads), options);
}

SplitOperand split_attention(const Tensor& query, const Tensor& key, const Tensor& value, Precision precision,
                             const AttentionOptions& options) {
    return attend_and_split({{query, key, value}}, precision, options);
}

SplitOperand split_attention_from_qkv(const Tensor& qkv, std::uint32_t num_heads, Precision precision,
                                      const AttentionOptions& options) {
    return attend_and_split(operands_of(qkv, num_heads), precision, options);
}

}  // namespace tilefuse::ops
