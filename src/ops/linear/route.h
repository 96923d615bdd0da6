// How a left operand that is not one plain term reaches the matrix unit.
#pragma once

#include "ops/matmul/plan.h"
#include "ops/split_operand/plan.h"

namespace tilefuse::ops {

struct Route {
    /// If set, a program of its own builds the terms, and each part of the product is its result.
    std::optional<SplitProblem> building;
    MatmulProblem product;
};

/// Building the terms inside the product saves a trip through memory, but each core of a team builds the same ones
/// again. Returns whichever is estimated to be faster, or for an eager call the one that it has taken before.
Route route_terms(MatmulProblem problem, Precision precision, const Target& target);

}  // namespace tilefuse::ops
