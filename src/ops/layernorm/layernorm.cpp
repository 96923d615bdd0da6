#include "tilefuse/ops/layernorm.h"

#include "ops/layernorm/plan.h"
#include "ops/lowering/definition.h"

namespace tilefuse::ops {
namespace {

constexpr std::uint32_t kMaxWidth = 16'384;

/// The weight and the bias are the last two operands, after x and any residual.
std::size_t addends_of(const Use& use) { return use.operand_count() - 2; }

std::vector<Shape> normalised_shapes(const Use& use) {
    const std::size_t weight = addends_of(use);
    use.check().that(TensorSpec{use.shape(0)}.columns() <= kMaxWidth, "x may be at most {} wide, but its shape is {}",
                     kMaxWidth, use.shape(0));
    use.check().that(use.has_operand(weight) == use.has_operand(weight + 1),
                     "give both a weight and a bias or neither, but only the {} is None",
                     use.has_operand(weight) ? "bias" : "weight");
    use.check().that(use.shape(weight - 1) == use.shape(0), "the residual must have shape {}, but has {}", use.shape(0),
                     use.shape(weight - 1));
    return {addends_of(use), use.shape(0)};
}

std::vector<Operand> lower_layernorm(Lowering& lowering, Operands x, const Use& use) {
    const std::size_t addends = addends_of(use);
    const bool is_affine = use.has_operand(addends);
    const Operand& lead = lowering.storage_of(*x[0]) ? *x[0] : *x[addends - 1];
    const Arrangement arrangement =
        lead.rank() == 0 ? Arrangement::natural(0) : lowering.rows_along(lead, lead.rank() - 1);
    std::vector<Stored> inputs{lowering.place(*x[0], arrangement)};
    if (is_affine) {
        inputs.insert(inputs.end(), {lowering.place(*x[addends]), lowering.place(*x[addends + 1])});
    }
    if (addends > 1) {
        inputs.push_back(lowering.place(*x[1], arrangement));
    }
    const auto eps = static_cast<float>(use.number("eps"));
    const auto partners = use.has("cores_per_row") ? std::optional(use.count("cores_per_row", 0)) : std::nullopt;
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        LayerNormProblem placed{.input = specs.front(), .eps = eps, .partners = partners};
        placed.residual = addends > 1 ? std::optional(specs.back()) : std::nullopt;
        placed.weight = is_affine ? std::optional(specs[1]) : std::nullopt;
        placed.bias = is_affine ? std::optional(specs[2]) : std::nullopt;
        placed.sum_memory = outputs.front().memory;
        placed.norm_memory = outputs.back().memory;
        return cached_plan(plan_layernorm, placed, target);
    };
    const Sequence::Specs outputs(addends, {inputs.front().spec.shape, inputs.front().spec.format});
    std::vector<Operand> results;
    for (const Stored& stored : lowering.add_step(inputs, outputs, planner)) {
        results.push_back(lowering.result(lowering.computed(stored), lead.shape(), arrangement));
    }
    return results;
}

Options named(const LayerNormOptions& options) {
    return {{"eps", options.eps}, {"cores_per_row", options.cores_per_row}, {"memory_config", options.memory}};
}

SumAndNorm sum_and_norm(const std::vector<Argument>& operands, const LayerNormOptions& options) {
    Options all = named(options);
    all["sum_memory_config"] = options.sum_memory;
    const std::vector<Tensor> results = call("add_layernorm", operands, all);
    return {results.front(), results.back()};
}

}  // namespace

std::vector<Definition> define_layernorm() {
    const Parameter weight{"weight", Kind::Tensor, kOptional};
    const Parameter bias{"bias", Kind::Tensor, kOptional};
    const Parameter eps{"eps", Kind::Number, 1e-6};
    const Parameter cores{"cores_per_row", Kind::Integer, kOptional, Access::Keyword};
    constexpr DataFormat kFp32 = DataFormat::Float32;
    return {
        {{"layernorm",
          "LayerNorm of `x`, `[..., W]` with W up to 16,384. `weight` and `bias` are tiled `[1, W]`, or both None. "
          "`cores_per_row` says how many cores share a tile row, in place of the planner's choice.",
          {{"x"}, weight, bias, eps, cores},
          {{"bf16", {{37, 72}, {1, 72}, {1, 72}}, {}, 5e-3}, {"fp32-no-weights", {{40, 72}}, {}, 2.5e-7, kFp32}}},
         normalised_shapes,
         lower_layernorm},
        {{"add_layernorm",
          "`z = x + residual` and `layernorm(z)`, from one program. Unless told otherwise, `z` goes where the norm "
          "does.",
          {{"x"},
           {"residual"},
           weight,
           bias,
           eps,
           {"sum_memory_config", Kind::Memory, kOptional, Access::Keyword},
           cores},
          {{"fp32", {{40, 200}, {40, 200}, {1, 200}, {1, 200}}, {}, 2.5e-7, kFp32}},
          {"sum", "norm"}},
         normalised_shapes,
         lower_layernorm},
    };
}

Tensor layernorm(const Tensor& x, const Tensor& weight, const Tensor& bias, const LayerNormOptions& options) {
    return call("layernorm", {x, weight, bias}, named(options)).front();
}

Tensor plain_layernorm(const Tensor& x, const LayerNormOptions& options) {
    return call("layernorm", {x}, named(options)).front();
}

SumAndNorm add_layernorm(const Tensor& x, const Tensor& residual, const Tensor& weight, const Tensor& bias,
                         const LayerNormOptions& options) {
    return sum_and_norm({x, residual, weight, bias}, options);
}

SumAndNorm add_plain_layernorm(const Tensor& x, const Tensor& residual, const LayerNormOptions& options) {
    return sum_and_norm({x, residual}, options);
}

}  // namespace tilefuse::ops
