// How attention's work is cut up and spread over the cores.
#pragma once

#include <algorithm>
#include <vector>

#include "ops/attention/problem.h"
#include "ops/common/candidates.h"

namespace tilefuse::ops {

/// The cores of the groups with the most rounds are the clients, and any of the others may assist them.
struct Assistance {
    std::uint32_t clients = 0;
    std::uint32_t assistants = 0;
    std::uint32_t rounds = 0;  ///< the clients' last, in which the assistants have none of their own
    std::uint32_t share_tiles = 0;

    std::uint32_t assistants_of_a_client() const { return clients == 0 ? 0 : ceil_div(assistants, clients); }
    std::uint32_t clients_of_an_assistant() const { return assistants == 0 ? 0 : ceil_div(clients, assistants); }
    /// A client still holds one step's powers when those of the next arrive.
    std::uint32_t share_slots() const { return std::max(2 * assistants_of_a_client(), clients_of_an_assistant()); }
};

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
