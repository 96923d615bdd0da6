// The layers of a network launch the same programs again and again, and equal recordings replay alike.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <utility>

#include "timing/replay.h"

namespace tilefuse::timing {

class ReplayCache {
public:
    /// As `replay`. The result holds until the next call.
    const Timing& timing_of(const Board& board, const Recording& recording, std::size_t timeline_limit);

private:
    using Digest = std::array<std::uint64_t, 2>;
    std::deque<std::pair<Digest, Timing>> recent_;
};

}  // namespace tilefuse::timing
