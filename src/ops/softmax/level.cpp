#include "ops/softmax/level.h"

#include <algorithm>

#include "ops/common/builder.h"
#include "ops/softmax/mask.h"
#include "ops/softmax/plan.h"

namespace tilefuse::ops {
namespace {

Array::Values levelled_values(const Array& mask) {
    Array::Values values = mask.values();
    const std::size_t width = mask.shape().empty() ? 1 : mask.shape().back();
    for (std::size_t first = 0; first < values.size(); first += width) {
        const std::span<float> row = std::span(values).subspan(first, width);
        if (const float maximum = std::ranges::max(row); maximum > contract::kLowestScore) {
            std::ranges::for_each(row, [&](float& value) { value -= maximum; });
        }
    }
    return values;
}

}  // namespace

Tensor levelled(const Checks& checks, const Tensor& mask) {
    check_mask_format(checks, mask.spec());
    const SoftmaxProblem problem{
        .input = mask.spec(), .memory = output_memory({}, mask.spec()), .levels_to = DataFormat::Float32};
    return plan_and_run(plan_softmax, problem, {mask}).front();
}

Stored place_levelled(Lowering& lowering, const Checks& checks, const Operand& mask, DataFormat format) {
    if (const std::optional<Array> constant = lowering.values_of(mask)) {
        const Array level(mask.shape(), levelled_values(*constant));
        return lowering.place(level.values() == constant->values() ? mask : lowering.constant(level));
    }
    const Stored input = lowering.place(mask);
    check_mask_format(checks, input.spec);
    const auto planner = [=](const Sequence::Specs& inputs, const Sequence::Specs& outputs, const Target& target) {
        return cached_plan(plan_softmax,
                           {.input = inputs.front(), .memory = outputs.front().memory, .levels_to = format}, target);
    };
    return lowering.add_shared_step("level_mask", input, {input.spec.shape, format}, planner);
}

}  // namespace tilefuse::ops
