// The step that combines rows of a matrix with updates at run-time indices.
#pragma once

#include "ops/lowering/lowering.h"
#include "ops/scatter/contract.h"

namespace tilefuse::ops {

/// The tensors and the fold are as the contract has them. The matrix and the updates have one format.
Stored add_scatter(Lowering& lowering, const Stored& matrix, const Stored& indices, const Stored& updates,
                   contract::Function fold);

}  // namespace tilefuse::ops
