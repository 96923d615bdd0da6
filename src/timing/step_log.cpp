#include "timing/step_log.h"

#include <utility>

namespace tilefuse::timing {

void StepLog::push(Step step) {
    step.target -= std::exchange(last_targets_[step.awaits], step.target);
    constexpr std::uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
    const std::uint64_t hash = (step.issue_cycles << 40 ^ std::uint64_t{step.busy_cycles} << 28 ^
                                std::uint64_t{step.target} << 20 ^ std::uint64_t{step.raises} << 14 ^ step.pc) *
                               kOdd;
    std::uint32_t& pattern = recent_[(hash >> 48) % kRecentPatterns];
    if (patterns_[pattern] != step) {
        pattern = static_cast<std::uint32_t>(patterns_.size());
        patterns_.push_back(step);
    }
    order_.push_back(pattern);
}

Step StepLog::pop() {
    Step step = patterns_[order_.back()];
    order_.pop_back();
    std::uint32_t& last = last_targets_[step.awaits];
    step.target = std::exchange(last, last - step.target);
    return step;
}

std::vector<Step> StepLog::take() {
    std::vector<Step> steps(size());
    while (size() > 0) {
        const Step step = pop();
        steps[size()] = step;
    }
    *this = {};
    return steps;
}

}  // namespace tilefuse::timing
