// The program of a linear.
#pragma once

#include "ops/split_operand/input.h"
#include "tilefuse/ops/linear.h"

namespace tilefuse::ops {

struct LinearProblem {
    PartSpecs parts;
    /// Of the input as the matrix unit takes it.
    DataFormat term_format = DataFormat::Float16_b;
    std::uint32_t input_terms = 1;
    /// Whether compute makes those terms, or the parts hold them as they are.
    bool builds_terms = false;

    TensorSpec weights;
    std::uint32_t weight_terms = 1;
    bool has_bias = false;

    MathFidelity fidelity = MathFidelity::HiFi2;
    Activation activation = Activation::None;
    TensorSpec output;

    bool operator==(const LinearProblem&) const = default;
};

/// The plan's inputs are those of the parts, and then the weights.
Plan plan_linear(const LinearProblem& problem, const Target& target);

}  // namespace tilefuse::ops
