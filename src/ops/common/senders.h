// Where the sender of a multicast may stand.
#pragma once

#include "ops/common/contract.h"
#include "tilefuse/core/grid.h"

namespace tilefuse::ops {

/// Which of the other rectangles that multicast on the same NoC lie in line with one.
struct Neighbours {
    bool beside = false;
    bool above_or_below = false;
};

/// A NoC runs one way round a torus. A multicast stays inside its rectangle only if it starts at the edge where the NoC
/// enters it; from anywhere else it goes right round, through whatever lies in line. So the sender is `wanted` along an
/// axis that has no neighbours, and at that edge along one that has.
constexpr CoreCoord safe_sender(contract::Rectangle cores, std::uint32_t noc, Neighbours neighbours, CoreCoord wanted) {
    const CoreCoord entry =
        noc == 0 ? CoreCoord{cores.x, cores.y} : CoreCoord{cores.x + cores.width - 1, cores.y + cores.height - 1};
    return {neighbours.beside ? entry.x : wanted.x, neighbours.above_or_below ? entry.y : wanted.y};
}

}  // namespace tilefuse::ops
