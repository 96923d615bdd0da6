// The step that resamples rows on the matrix unit.
#pragma once

#include "ops/resample/plan.h"

namespace tilefuse::ops {

/// As `add_resampling`, if that is likely to take less than `other_cycles`, and gives the same. It takes a table on the
/// host and a bf16 source. The matrix unit has no NaN, so a plain copy also needs a source that holds none.
std::optional<Stored> add_banded(Lowering& lowering, const Stored& source, const Shape& shape,
                                 const Resampling& resampling, double other_cycles);

}  // namespace tilefuse::ops
