// The policy by which cores that have run out of queries take exponentials from those that have not. Without it a
// tiling's Assistance is empty, and the kernels never take that path. docs/performance.md says what it gains.
#pragma once

#include <algorithm>
#include <vector>

#include "ops/attention/problem.h"

namespace tilefuse::ops {

class AttentionEstimator;
struct AttentionTiling;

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

/// The assistance that shortens the clients' rounds the most, if any does.
Assistance assistance_for(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board,
                          const AttentionEstimator& estimator);

/// Gives clients and assistants their partners. `work` has an entry for each core of the board.
void pair_up(const AttentionTiling& tiling, const Board& board, std::vector<contract::attention::Work>& work);

}  // namespace tilefuse::ops
