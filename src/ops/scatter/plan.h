// The steps that combine rows of a matrix with updates at run-time indices.
#pragma once

#include <variant>

#include "ops/lowering/lowering.h"
#include "ops/scatter/contract.h"

namespace tilefuse::ops {

/// `matrix` is a tensor of `row_count` rows in the format of the updates, or else the number that it holds everywhere.
/// `table` has an index for each row of `updates`, as `as_table` makes it.
Stored add_scatter(Lowering& lowering, const std::variant<Stored, float>& matrix, std::uint32_t row_count,
                   const Stored& table, const Stored& updates, contract::Function fold);

}  // namespace tilefuse::ops
