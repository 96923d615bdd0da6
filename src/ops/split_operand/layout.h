// Where the terms of a split operand lie: for every operation that writes or reads one.
#pragma once

#include <vector>

#include "ops/split_operand/contract.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

struct OperandLayout {
    /// A precision with one term has its parts side by side, in `plain_format`.
    OperandLayout(Precision precision, const std::vector<SplitOperand::Part>& parts,
                  DataFormat plain_format = DataFormat::Float16_b);

    /// The operand of an input of that shape.
    TensorSpec spec(Shape input_shape, const MemoryConfig& memory) const;

    DataFormat format;
    bool has_ones;  ///< whether a last column of tiles is for the bias
    std::uint32_t tiles_per_row = 0;
    std::vector<contract::split::TermColumns> columns;  ///< for each part
};

}  // namespace tilefuse::ops
