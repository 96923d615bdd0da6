// How attention's work is cut up and spread over the cores.
#pragma once

#include <vector>

#include "ops/attention/assistance.h"
#include "ops/common/candidates.h"

namespace tilefuse::ops {

/// See contract.h for the terms.
struct AttentionTiling {
    CoreCoord group;  ///< its size
    std::uint32_t groups = 1;
    std::uint32_t chunk_tiles = 1;
    std::uint32_t head_rounds = 1;
    std::uint32_t pass_rounds = 1;
    std::uint32_t most_rounds = 1;  ///< of any group
    /// Whether the groups stand side by side and go through the same mask, so that one of them reads it for all.
    bool shares_mask = false;
    Assistance assistance;
    double estimated_cycles = 0;

    std::uint32_t members() const { return group.x * group.y; }
};

contract::attention::Schedule schedule_of(const AttentionSizes& sizes, const AttentionTiling& tiling);

std::vector<TileBuffer> buffers_of(const AttentionProblem& problem, const AttentionSizes& sizes,
                                   const AttentionTiling& tiling);

/// The fastest that fits L1 beside the output, by estimate.
AttentionTiling choose_tiling(const AttentionProblem& problem, const AttentionSizes& sizes, const Target& target);

}  // namespace tilefuse::ops
