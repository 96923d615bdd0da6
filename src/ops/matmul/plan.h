// The program of the matmul engine.
#pragma once

#include "ops/elementwise/formula.h"
#include "ops/split_operand/input.h"
#include "ops/windows/geometry.h"

namespace tilefuse::ops {

/// `epilogue(left * right + bias + residual)`
struct MatmulProblem {
    std::string name;

    PartSpecs parts;
    /// If set, the left operand is these windows of the one part, whose `width` is theirs. Panes may be those of
    /// several parts instead, which keep their widths, and of which only the last ends within a tile.
    std::optional<Windows> windows = std::nullopt;
    /// Of the left operand as the matrix unit takes it.
    DataFormat term_format = DataFormat::Float16_b;
    std::uint32_t left_terms = 1;
    /// Whether compute makes those terms, or the parts hold them as they are.
    bool builds_terms = false;

    /// A weight has its terms one below the other, then any bias, and zeros in its padding. An activation is one matrix
    /// for all of the left operand, or one for each matrix of the output.
    enum class Right : std::uint8_t { Weight, Activation, TransposedActivation };
    Right right_is = Right::Weight;
    TensorSpec right;
    std::uint32_t right_terms = 1;
    bool has_bias = false;
    /// One for each row, in a last column of tiles of the one part. Only where both operands are bf16.
    bool has_left_bias = false;
    /// If set, a LayerNorm with this eps and no weight comes first. The one part is then bf16, in whole tiles,
    /// and each column of the right operand must have a sum of zero.
    std::optional<float> norm_eps = std::nullopt;

    MathFidelity fidelity = MathFidelity::HiFi2;
    /// bf16, with the pages of the output.
    std::optional<TensorSpec> residual = std::nullopt;
    bool adds_last = false;  ///< the residual, after the epilogue
    CompiledFormula epilogue;
    TensorSpec output;

    bool operator==(const MatmulProblem&) const = default;
};

/// The plan's inputs are those of the parts, the right operand, and any residual.
Planned plan_matmul(const MatmulProblem& problem, const Target& target);

/// The step of a problem. `inputs` are the plan's, and replace the problem's own specs.
Stored add_matmul(Lowering& lowering, const MatmulProblem& problem, std::vector<Stored> inputs);

}  // namespace tilefuse::ops
