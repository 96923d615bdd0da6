// The least time that some work can take, however it is arranged.
#pragma once

#include "tilefuse/core/board.h"
#include "tilefuse/timing/profile.h"

namespace tilefuse::timing {

/// Every DRAM bank runs at its full rate, and both data-movement processors of every core trigger transfers.
Roofline roofline(const Work& work, const Board& board);

}  // namespace tilefuse::timing
