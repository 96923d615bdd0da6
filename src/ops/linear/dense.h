// The step that multiplies by a weight on the host, which linears and convolutions are.
#pragma once

#include "ops/windows/geometry.h"

namespace tilefuse::ops {

struct Dense {
    /// Some of the input's columns, and what is added to them.
    struct Part {
        Stored x;
        std::optional<Stored> skip = std::nullopt;
    };

    std::string name;
    std::vector<Part> parts;  ///< as in MatmulProblem, if there are windows
    std::optional<Windows> windows;
    Array weight;  ///< `[outputs, K]`
    Shape output;  ///< the logical shape, and its arrangement
    Arrangement arrangement;
    std::optional<float> norm_eps = std::nullopt;  ///< as in MatmulProblem
};

/// What both take after their own parameters. The operands are the input, the weight, any bias and any residual.
///
///   residual   bf16, of the result's shape; it is added before the epilogue, or with `adds_last` after it
///   left_gain  if set, the product runs at HiFi2, and the weight is scaled by this much for the bit that the input
///              loses
std::vector<Parameter> with_dense_parameters(std::vector<Parameter> own);
inline constexpr std::size_t kBiasOperand = 2;
inline constexpr std::size_t kResidualOperand = 3;

/// Checks the bias, the residual and the weight's size against the result.
void check_dense(const Use& use, const Shape& output, std::uint32_t outputs, std::uint64_t inputs);

Operand add_dense(Lowering& lowering, const Dense& dense, Operands operands, const Use& use);

/// Whether a linear in bf16 is faster with the option `norm_eps`, which has it take a LayerNorm without a weight of its
/// input, than after a program for that. Short weights, in Bfp8_b, could otherwise do with one phase.
bool gains_by_norm(const Shape& input, std::uint32_t outputs, bool has_short_weights, const Board& board);

/// A linear with no input. After the residual come its parts, each followed by its skip or by nothing. The option
/// `name` says whether it stands for a `linear` or a `conv2d`.
Definition define_linear_of_parts();

}  // namespace tilefuse::ops
