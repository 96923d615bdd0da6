// Vector clocks over every unit of every core.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/site.h"

namespace tilefuse::check {

/// For each thread, the latest of its times that is known to lie in the past. Most synchronisation stays within a core,
/// so that core's times stand apart and the long rest is shared between copies.
class Clock {
public:
    Clock() = default;
    explicit Clock(std::uint32_t core) : core_(core) {}

    std::uint32_t time_of(ThreadId thread) const {
        if (thread / kMemoryUnits == core_) {
            return own_[thread % kMemoryUnits];
        }
        return others_ && thread < others_->size() ? (*others_)[thread] : 0;
    }

    /// `thread` is on this clock's core.
    std::uint32_t tick(ThreadId thread) { return ++own_[thread % kMemoryUnits]; }
    void join(const Clock& other);

private:
    using Times = std::vector<std::uint32_t>;

    void join_others(const std::shared_ptr<Times>& theirs);
    Times& unshared_others(std::size_t size);

    std::uint32_t core_ = 0;
    std::array<std::uint32_t, kMemoryUnits> own_{};
    std::shared_ptr<Times> others_;
};

/// Keeps a history of signals or barriers from growing without end. Call it before adding to one. What goes back
/// further than is kept counts as ordered.
template <class History>
std::size_t forget_oldest(History& history, std::size_t longest = 2048) {
    const std::size_t forgotten = history.size() < longest ? 0 : history.size() - longest / 2;
    history.erase(history.begin(), history.begin() + static_cast<std::ptrdiff_t>(forgotten));
    return forgotten;
}

/// A point in one thread's run.
struct Moment {
    Site site;
    std::uint32_t time = 0;

    bool is_before(const Clock& clock) const { return time <= clock.time_of(site.thread()); }
};

}  // namespace tilefuse::check
