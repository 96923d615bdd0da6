// Plans the head split and merge.
#pragma once

#include <optional>

#include "ops/common/checks.h"
#include "tilefuse/ops/plan.h"

namespace tilefuse::ops {

struct HeadsProblem {
    TensorSpec input;
    /// The number of heads for a split. A merge has none.
    std::optional<std::uint32_t> split_heads;
    MemoryConfig memory;

    bool operator==(const HeadsProblem&) const = default;
};

/// D of a tiled `[B, S, 3*H*D]`. Throws InvalidInput if `qkv` is not one.
std::uint32_t fused_head_size(const Checks& checks, const TensorSpec& qkv, std::uint32_t heads);

Planned plan_heads(const HeadsProblem& problem, const Target& target);

}  // namespace tilefuse::ops
