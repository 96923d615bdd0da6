// The step that makes a tensor from single elements of others.
#pragma once

#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

struct Picking {
    struct Origin {
        std::uint32_t source;
        std::uint32_t index;  ///< row-major
    };

    std::string name;
    /// All bf16, or all fp32.
    std::vector<Stored> sources;
    Shape shape;
    /// Of the element in a row, counted through all matrices, and a column. One that has none is `fill`.
    std::function<std::optional<Origin>(std::uint32_t row, std::uint32_t column)> origin_of;
    float fill = 0;
};

/// Nothing if it would take `other_cycles` or more.
std::optional<Stored> add_picking(Lowering& lowering, const Picking& picking, double other_cycles);

}  // namespace tilefuse::ops
