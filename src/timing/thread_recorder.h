// Turns one thread's instructions and API calls into steps.
#pragma once

#include <cstdint>
#include <utility>

#include "timing/recording.h"
#include "timing/step_log.h"

namespace tilefuse::timing {

class ThreadRecorder {
public:
    /// A point between two steps: `cycles` after the start of step number `step`.
    struct Mark {
        std::size_t step = 0;
        std::uint64_t cycles = 0;
    };

    void spend(std::uint64_t cycles) { pending_cycles_ += cycles; }

    /// The step takes over the cycles spent since the last one.
    void add(Step step) {
        step.issue_cycles += std::exchange(pending_cycles_, 0);
        steps.push(step);
    }

    Mark mark() const { return {steps.size(), pending_cycles_}; }

    /// Forgets cycles that the emulator spent spinning: the replay finds out for itself how long a wait takes.
    void refund(std::uint64_t cycles) { pending_cycles_ -= std::min(cycles, pending_cycles_); }

    StepLog steps;
    ThreadRecording recording;  ///< takes the steps when the launch has ended

private:
    std::uint64_t pending_cycles_ = 0;
};

}  // namespace tilefuse::timing
