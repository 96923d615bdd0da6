#include "tilefuse/ops/plan.h"

#include <limits>

#include "ops/common/checks.h"
#include "tilefuse/core/error.h"

namespace tilefuse::ops {

Target target_of(const Backend& backend) {
    const Board& board = backend.board();
    return {board, backend.l1_limit() - board.l1_user_base};
}

const Plan& Planned::plan() const {
    if (!fits()) {
        throw InvalidInput(std::get<DoesNotFit>(outcome_).reason);
    }
    return std::get<Plan>(outcome_);
}

double Planned::estimated_cycles() const {
    return fits() ? plan().estimated_cycles : std::numeric_limits<double>::infinity();
}

Program bind(const Plan& plan, const Backend& backend, std::span<const Tensor> tensors) {
    const Checks check(plan.program.name);
    const std::size_t inputs = plan.inputs.size();
    check.that(tensors.size() == inputs + plan.outputs.size(), "the plan takes {} tensors, but got {}",
               inputs + plan.outputs.size(), tensors.size());
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        const Tensor& tensor = tensors[index];
        const bool is_input = index < inputs;
        const TensorSpec& planned = is_input ? plan.inputs[index] : plan.outputs[index - inputs];
        check.that(tensor.spec() == planned, "{} {} must be {} as planned, but is {}", is_input ? "input" : "output",
                   is_input ? index : index - inputs, planned, tensor.spec());
        check.that(planned.tile_rows == kTileSide, "tiles must be 32x32, but a tensor is {}", planned);
        check.that(tensor.buffer()->is_allocated(), "the tensor of {} has been deallocated", tensor.spec());
        check.that(backend.can_launch_with(tensor),
                   "all tensors must be on one device, but the one of {} is on another", tensor.spec());
    }
    Program program = plan.program;
    for (const Plan::AddressArg& arg : plan.address_args) {
        program.kernels[arg.kernel].common_runtime_args[arg.position] = tensors[arg.tensor].address();
    }
    return program;
}

std::vector<Tensor> run(const Plan& plan, std::span<const Tensor> inputs) {
    Checks(plan.program.name)
        .that(!inputs.empty() && inputs.size() == plan.inputs.size(), "the plan takes {} tensors, but got {}",
              plan.inputs.size(), inputs.size());
    Backend& backend = inputs.front().backend();
    std::vector<Tensor> tensors(inputs.begin(), inputs.end());
    for (const TensorSpec& spec : plan.outputs) {
        tensors.push_back(backend.allocate(spec));
    }
    backend.launch(ops::bind(plan, backend, tensors), tensors);
    return {tensors.end() - std::ssize(plan.outputs), tensors.end()};
}

}  // namespace tilefuse::ops
