// A thread that ran, with what the recording and the replay say of it.
#pragma once

#include <algorithm>

#include "tilefuse/emulator/observer.h"
#include "timing/replay.h"

namespace tilefuse::timing {

inline emulator::Processor processor_of(Thread thread) {
    return static_cast<emulator::Processor>(std::min(thread, Thread::Unpack));
}

struct Actor {
    std::uint32_t core;
    Thread thread;
    std::uint32_t kernel;
    const ThreadTiming* timing;
    const ThreadRecording* recording;
};

}  // namespace tilefuse::timing
