#include "tilefuse/ops/layernorm.h"

#include "ops/common/builder.h"
#include "ops/common/plan_cache.h"
#include "ops/layernorm/plan.h"

namespace tilefuse::ops {
namespace {

LayerNormProblem problem_of(const Tensor& x, const Tensor& weight, const Tensor& bias,
                            const LayerNormOptions& options) {
    const MemoryConfig memory = output_memory(options.memory, x.spec());
    return {.input = x.spec(),
            .weight = weight.spec(),
            .bias = bias.spec(),
            .eps = options.eps,
            .norm_memory = memory,
            .sum_memory = options.sum_memory.value_or(memory),
            .partners = options.cores_per_row};
}

}  // namespace

Tensor layernorm(const Tensor& x, const Tensor& weight, const Tensor& bias, const LayerNormOptions& options) {
    return plan_and_run(plan_layernorm, problem_of(x, weight, bias, options), {x, weight, bias}).front();
}

SumAndNorm add_layernorm(const Tensor& x, const Tensor& residual, const Tensor& weight, const Tensor& bias,
                         const LayerNormOptions& options) {
    LayerNormProblem problem = problem_of(x, weight, bias, options);
    problem.residual = residual.spec();
    const std::vector<Tensor> outputs = plan_and_run(plan_layernorm, problem, {x, weight, bias, residual});
    return {outputs.front(), outputs.back()};
}

}  // namespace tilefuse::ops
