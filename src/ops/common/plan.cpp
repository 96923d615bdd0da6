#include "tilefuse/ops/plan.h"

#include "ops/common/checks.h"
#include "tilefuse/ops/dry_run.h"

namespace tilefuse::ops {

Target target_of(const Backend& backend) {
    const Board& board = backend.board();
    return {board, backend.l1_limit() - board.l1_user_base};
}

std::vector<Tensor> run(const Plan& plan, std::span<const Tensor> inputs) {
    const Checks check(plan.program.name);
    check.that(!inputs.empty() && inputs.size() == plan.inputs.size(), "the plan takes {} tensors, but got {}",
               plan.inputs.size(), inputs.size());
    Backend& backend = inputs.front().backend();
    const bool is_dry_run = dynamic_cast<const DryRun*>(&backend) != nullptr;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const Tensor& input = inputs[index];
        check.that(input.spec() == plan.inputs[index], "input {} must be {} as planned, but is {}", index,
                   plan.inputs[index], input.spec());
        check.that(input.buffer()->is_allocated(), "the tensor of {} has been deallocated", input.spec());
        check.that(is_dry_run || &input.backend() == &backend,
                   "all tensors must be on one device, but the one of {} is on another", input.spec());
    }

    std::vector<Tensor> tensors(inputs.begin(), inputs.end());
    for (const TensorSpec& spec : plan.outputs) {
        tensors.push_back(backend.allocate(spec));
    }
    Program program = plan.program;
    for (const Plan::AddressArg& arg : plan.address_args) {
        program.kernels[arg.kernel].common_runtime_args[arg.position] = tensors[arg.tensor].address();
    }
    backend.launch(program, tensors);
    return {tensors.end() - std::ssize(plan.outputs), tensors.end()};
}

}  // namespace tilefuse::ops
