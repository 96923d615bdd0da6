// The links that a multicast takes, and what its shape costs.
#pragma once

#include <cstdint>
#include <vector>

#include "tilefuse/core/board.h"
#include "timing/command.h"

namespace tilefuse::timing {

/// The union of the routes from the sender to each receiver.
struct MulticastTree {
    MulticastTree(const Board& board, std::uint32_t sender_core, const Command& command);

    struct Receiver {
        std::uint32_t core = 0;
        std::uint32_t hops = 0;
    };
    std::vector<Receiver> receivers;
    std::vector<std::uint32_t> links;
    /// Word goes to the farthest router and comes back before any data may leave.
    std::uint32_t reservation_cycles = 0;
    /// Out to a receiver and on round the torus to the sender, for the receiver that takes longest.
    std::uint32_t round_trip_hops = 0;
};

}  // namespace tilefuse::timing
