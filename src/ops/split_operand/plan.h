// The program that builds a split operand.
#pragma once

#include "ops/split_operand/input.h"

namespace tilefuse::ops {

struct SplitProblem {
    PartSpecs parts;
    /// With Bf16 or Bfp8 the operand is just x + skip, in `plain_format`.
    Precision precision = Precision::HiLo;
    DataFormat plain_format = DataFormat::Float16_b;
    MemoryConfig memory;

    std::vector<SplitOperand::Part> operand_parts() const;
    /// Of each tile: 2 if any part has a low term, or else 1.
    std::uint32_t terms() const;
    bool operator==(const SplitProblem&) const = default;
};

/// Compute's time to make the terms of one row of tiles.
double row_building_cycles(const PartSpecs& parts, std::uint32_t terms);

Planned plan_split_operand(const SplitProblem& problem, const Target& target);

}  // namespace tilefuse::ops
