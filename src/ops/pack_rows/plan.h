// The step that packs a tensor's rows, so that they can be read one by one.
#pragma once

#include <optional>

#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// The packed copy, if that saves time when `reads` whole rows are read. See the contract.
std::optional<Stored> add_packed_rows(Lowering& lowering, const Stored& source, double reads);

}  // namespace tilefuse::ops
