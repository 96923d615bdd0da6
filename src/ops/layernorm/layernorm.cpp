#include "tilefuse/ops/layernorm.h"

#include "ops/common/builder.h"
#include "ops/common/plan_cache.h"
#include "ops/layernorm/plan.h"

namespace tilefuse::ops {
namespace {

/// `parameters` are the weight and the bias, or nothing.
std::vector<Tensor> launch(const Tensor& x, const std::optional<Tensor>& residual,
                           const std::vector<Tensor>& parameters, const LayerNormOptions& options) {
    const MemoryConfig memory = output_memory(options.memory, x.spec());
    LayerNormProblem problem{.input = x.spec(),
                             .eps = options.eps,
                             .norm_memory = memory,
                             .sum_memory = options.sum_memory.value_or(memory),
                             .partners = options.cores_per_row};
    std::vector<Tensor> inputs = {x};
    if (!parameters.empty()) {
        problem.weight = parameters.front().spec();
        problem.bias = parameters.back().spec();
        inputs.insert(inputs.end(), parameters.begin(), parameters.end());
    }
    if (residual) {
        problem.residual = residual->spec();
        inputs.push_back(*residual);
    }
    return plan_and_run(plan_layernorm, problem, inputs);
}

SumAndNorm sum_and_norm(const std::vector<Tensor>& outputs) { return {outputs.front(), outputs.back()}; }

}  // namespace

Tensor layernorm(const Tensor& x, const Tensor& weight, const Tensor& bias, const LayerNormOptions& options) {
    return launch(x, std::nullopt, {weight, bias}, options).front();
}

Tensor plain_layernorm(const Tensor& x, const LayerNormOptions& options) {
    return launch(x, std::nullopt, {}, options).front();
}

SumAndNorm add_layernorm(const Tensor& x, const Tensor& residual, const Tensor& weight, const Tensor& bias,
                         const LayerNormOptions& options) {
    return sum_and_norm(launch(x, residual, {weight, bias}, options));
}

SumAndNorm add_plain_layernorm(const Tensor& x, const Tensor& residual, const LayerNormOptions& options) {
    return sum_and_norm(launch(x, residual, {}, options));
}

}  // namespace tilefuse::ops
