#include "tilefuse/ops/compose.h"

#include "ops/elementwise/formula.h"
#include "ops/lowering/definition.h"

namespace tilefuse::ops {

std::optional<Formula> formula_of_tensor(std::uint32_t index) {
    return index < kMostOperands ? std::optional(operand(index)) : std::nullopt;
}

Formula formula_of_number(double value) { return number(value); }

std::optional<Formula> compose(std::string_view name, const std::vector<Formula>& arguments, const Options& options) {
    const Definition& definition = definition_of(name);
    Checks(name).that(definition.formula && name != "elementwise", "it is no element-wise operation");
    const Use use(definition.signature, std::vector<std::optional<Shape>>(arguments.size(), Shape()), options);
    const Formula formula = substitute(definition.formula(use), arguments);
    return compile(formula, /*is_epilogue=*/false, DataFormat::Float32) ? std::optional(formula) : std::nullopt;
}

}  // namespace tilefuse::ops
