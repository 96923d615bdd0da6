// The step of an element-wise formula.
#pragma once

#include "ops/elementwise/formula.h"
#include "ops/lowering/definition.h"

namespace tilefuse::ops {

/// The result lies as its largest operand does. The formula must compile.
Operand add_elementwise(Lowering& lowering, const Checks& check, const Formula& formula,
                        const std::vector<Operand>& operands);

/// x in bf16 or fp32. That takes a program only if it is on the device in the other one.
Operand converted(Lowering& lowering, const Operand& x, DataFormat format);

}  // namespace tilefuse::ops
