// The steps that reduce a stack of matrices down its rows or along its columns.
#pragma once

#include "ops/lowering/lowering.h"
#include "ops/reduce/contract.h"

namespace tilefuse::ops {

struct Fold {
    std::string name;
    contract::Function function = contract::Function::Add;  ///< or Maximum or Minimum
    bool goes_down = false;
    float scale = 1;  ///< of the result

    bool operator==(const Fold&) const = default;
};

/// The number that Add, Multiply, Maximum or Minimum ignores.
float neutral_of(contract::Function function);

/// The result has one row or column, and the input's format.
Stored add_fold(Lowering& lowering, const Stored& input, const Fold& fold);

}  // namespace tilefuse::ops
