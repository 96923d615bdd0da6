// Element-wise expressions, for a program of their own or for the end of another.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ops/elementwise/contract.h"
#include "tilefuse/ops/catalogue.h"

namespace tilefuse::ops {

using contract::Function;

/// Terms may share their arguments, which are then computed once.
struct Term {
    Function function = Function::Operand;
    std::vector<Formula> arguments = {};
    float scalar = 0;
    std::uint32_t operand = 0;  ///< of Function::Operand
};

inline constexpr std::uint32_t kMostOperands = contract::elementwise::kMaxOperands;
/// The slots that a formula may need to be the end of another program, its epilogue.
inline constexpr std::uint32_t kEpilogueSlots = 2;

Formula operand(std::uint32_t index);
Formula number(double value);
/// Takes the form with a scalar where an argument is a number.
Formula term(Function function, std::vector<Formula> arguments, double scalar = 0);

/// `formula` with each of its operands replaced.
Formula substitute(const Formula& formula, std::span<const Formula> operands);

struct CompiledFormula {
    contract::Routine routine{};
    contract::Scalars scalars{};
    double tile_cycles = 0;  ///< roughly

    bool has_own_routines() const;
    /// For an epilogue: whether it is one of the usual activations, which make nothing large of 0.
    bool is_tame_at_zero() const;
    bool operator==(const CompiledFormula& other) const;
};

/// Nothing if it is too long, or needs more slots than DEST has. An epilogue has one operand, which is in slot 0.
std::optional<CompiledFormula> compile(const Formula& formula, bool is_epilogue, DataFormat result);

/// A formula that is known to compile as an epilogue, or none.
CompiledFormula compile_epilogue(const std::optional<Formula>& formula, DataFormat result);

}  // namespace tilefuse::ops
