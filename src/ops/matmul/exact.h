// Products of two fp32 activations that are good to about 20 bits, as longer products on the same engine.
//
// The matrix unit reads 10 bits of an operand, and rounds each group of 8 products along K at the largest of them. So
// each operand is split into those bits and the rest, and the left high term is combed into 8 with one value in each
// group. With the two products of a high and a low term, K becomes 10 times as long.
#pragma once

#include "ops/lowering/definition.h"

namespace tilefuse::ops {

/// Two stacks of matrices with the same product as these. Large ones are split but not combed.
std::pair<Operand, Operand> exact_factors(Lowering& lowering, const Checks& check, const Operand& left,
                                          const Operand& right);

}  // namespace tilefuse::ops
