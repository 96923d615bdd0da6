// Plays a recorded launch through the model of the chip.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "tilefuse/core/board.h"
#include "timing/event_queue.h"
#include "timing/recording.h"

namespace tilefuse::timing {

/// A stretch of a thread's time. `detail` is a Resource, a StallCause or an index into the thread's zones.
struct Interval {
    Cycle start = 0;
    Cycle end = 0;
    std::uint32_t pc = 0;
    std::uint32_t detail = 0;
    Span::Kind kind = Span::Kind::Work;
};

struct ThreadTiming {
    struct Stalled {
        Cycle cycles = 0;
        StallCause cause = StallCause::BufferPages;
    };

    Cycle start = 0;
    Cycle end = 0;
    std::array<Cycle, kCoreResourceCount> busy_cycles{};
    std::unordered_map<std::uint32_t, Stalled> stalls;  ///< by pc
    std::vector<Interval> zones;
    std::vector<Interval> timeline;  ///< work and stalls
};

struct Timing {
    std::vector<std::array<ThreadTiming, kThreadCount>> cores;
    std::vector<Cycle> link_busy_cycles;
    std::vector<Cycle> dram_busy_cycles;
};

/// The first kernel starts at cycle 0. Each thread's `timeline` takes at most `timeline_limit` intervals.
Timing replay(const Board& board, const Recording& recording, std::size_t timeline_limit = 0);

}  // namespace tilefuse::timing
