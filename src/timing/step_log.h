// A thread's steps while its launch runs, in about an eighth of their size.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "timing/recording.h"

namespace tilefuse::timing {

/// Kernels loop, so most steps repeat an earlier one but for the count that they wait for. Each is therefore kept as
/// the number of a pattern, whose `target` is the distance from the last wait on the same counter.
class StepLog {
public:
    void push(Step step);
    Step pop();

    std::size_t size() const { return order_.size(); }
    Step::Action action_at(std::size_t index) const { return patterns_[order_[index]].action; }

    /// All the steps. The log is left empty.
    std::vector<Step> take();

private:
    static constexpr std::size_t kRecentPatterns = 1024;

    std::vector<Step> patterns_{Step{}};
    std::vector<std::uint32_t> order_;
    /// By hash. A pattern that has been pushed out is only stored a second time.
    std::array<std::uint32_t, kRecentPatterns> recent_{};
    /// By counter. Waits for words get their counters only when the launch has ended.
    std::array<std::uint32_t, counter::word(0)> last_targets_{};
};

}  // namespace tilefuse::timing
