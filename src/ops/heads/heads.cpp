#include "tilefuse/ops/heads.h"

#include "ops/common/builder.h"
#include "ops/common/plan_cache.h"
#include "ops/heads/plan.h"

namespace tilefuse::ops {

QueryKeyValue split_heads(const Tensor& qkv, std::uint32_t num_heads, const HeadsOptions& options) {
    const HeadsProblem problem{qkv.spec(), num_heads, output_memory(options.memory, qkv.spec())};
    const std::vector<Tensor> outputs = plan_and_run(plan_heads, problem, {qkv});
    return {outputs[0], outputs[1], outputs[2]};
}

Tensor merge_heads(const Tensor& heads, const HeadsOptions& options) {
    const HeadsProblem problem{heads.spec(), std::nullopt, output_memory(options.memory, heads.spec())};
    return plan_and_run(plan_heads, problem, {heads}).front();
}

}  // namespace tilefuse::ops
