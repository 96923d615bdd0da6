// The layers of a network launch the same programs again and again, and equal recordings replay alike.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <utility>

#include "timing/replay.h"

namespace tilefuse::timing {

class ReplayCache {
public:
    /// As `replay`, which is made by the first thread that asks for the result.
    std::shared_future<Timing> timing_of(const Board& board, const std::shared_ptr<const Recording>& recording,
                                         std::size_t timeline_limit);

private:
    using Digest = std::array<std::uint64_t, 2>;
    std::deque<std::pair<Digest, std::shared_future<Timing>>> recent_;
};

}  // namespace tilefuse::timing
