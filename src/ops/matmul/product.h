// The product of two activations.
#pragma once

#include "ops/lowering/definition.h"

namespace tilefuse::ops {

/// `[..., M, K]` times `[..., K, N]`, whose other axes broadcast.
Operand add_product(Lowering& lowering, const Checks& check, const Operand& left, const Operand& right,
                    const std::optional<Formula>& epilogue, const std::string& name = "matmul");

}  // namespace tilefuse::ops
