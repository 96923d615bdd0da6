// The step that copies elements into another arrangement.
#pragma once

#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// The element in row r and column c of a matrix is the source's at the row-major index `rows[r] + columns[c]`.
struct Selection {
    Stored source;
    Offsets rows;  ///< through all matrices
    Offsets columns;
};

/// A tensor of `shape` from up to 8 selections that do not overlap. What none of them has is `fill`.
Stored add_rearrangement(Lowering& lowering, const std::vector<Selection>& selections, const Shape& shape, float fill);

/// The word that fills memory of bf16 or fp32 with that value.
std::uint32_t fill_word_of(float value, DataFormat format);

}  // namespace tilefuse::ops
