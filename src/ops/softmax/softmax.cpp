#include "tilefuse/ops/softmax.h"

#include "ops/common/builder.h"
#include "ops/common/plan_cache.h"
#include "ops/softmax/plan.h"

namespace tilefuse::ops {

Tensor softmax(const Tensor& x, const SoftmaxOptions& options) {
    SoftmaxProblem problem{
        .input = x.spec(), .scale = options.scale, .memory = output_memory(options.memory, x.spec())};
    std::vector<Tensor> inputs = {x};
    if (options.mask) {
        problem.mask = options.mask->spec();
        inputs.push_back(*options.mask);
    }
    return plan_and_run(plan_softmax, problem, inputs).front();
}

}  // namespace tilefuse::ops
