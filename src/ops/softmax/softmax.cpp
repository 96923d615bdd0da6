#include "tilefuse/ops/softmax.h"

#include "ops/lowering/definition.h"
#include "ops/softmax/level.h"
#include "ops/softmax/plan.h"

namespace tilefuse::ops {
namespace {

std::vector<Operand> lower_softmax(Lowering& lowering, Operands x, const Use& use) {
    const Operand input = x[0]->rank() == 0 ? x[0]->reshaped({1}) : *x[0];
    const std::uint32_t axis = use.axis(use.integer("dim"), input.rank());
    use.check().that(!x[1] || axis + 1 == input.rank(), "a mask goes only with the last axis");
    const Arrangement arrangement = x[1] ? Arrangement::natural(input.rank()) : lowering.rows_along(input, axis);
    std::vector<Stored> inputs{lowering.place(input, arrangement)};
    if (x[1]) {
        inputs.push_back(place_levelled(lowering, use.check(), *x[1], DataFormat::Float32));
    }
    const auto planner = [scale = static_cast<float>(use.number("scale"))](
                             const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        const auto mask = specs.size() > 1 ? std::optional(specs.back()) : std::nullopt;
        return cached_plan(plan_softmax, {specs.front(), mask, scale, outputs.front().memory}, target);
    };
    const TensorSpec output{inputs.front().spec.shape, inputs.front().spec.format};
    return {lowering.result(lowering.add_step(inputs, {output}, planner).front(), input.shape(), arrangement)
                .reshaped(x[0]->shape())};
}

}  // namespace

std::vector<Definition> define_softmax() {
    return {{{"softmax",
              "`softmax(x * scale + mask)` along `dim`. The mask is as wide as `x` and broadcasts to it. A row that is "
              "masked whole gives zeros.",
              {{"x"},
               {"scale", Kind::Number, 1},
               {"mask", Kind::Tensor, kOptional},
               {"dim", Kind::Integer, -1, Access::Keyword}},
              {{"bf16", {{2, 40, 70}}, {}, 1e-2}}},
             same_shape,
             lower_softmax}};
}

Tensor softmax(const Tensor& x, const SoftmaxOptions& options) {
    return call("softmax", {x, options.mask ? Argument(*options.mask) : Argument()},
                {{"scale", options.scale}, {"memory_config", options.memory}})
        .front();
}

}  // namespace tilefuse::ops
