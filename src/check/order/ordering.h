// Happens-before, from what the chip promises and nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/order/access.h"
#include "check/order/clock.h"

namespace tilefuse::check {

enum class Order : std::uint8_t {
    None,
    /// A write, then an increment on the same channel. Stock kernels rely on it, but the manual does not promise it.
    Customary,
    Promised,
};

/// Transfers have no clocks of their own. One is over, for whoever knows of it, at its issuer's next barrier of the
/// right kind, or when a receiver has seen a later word that came down the same channel.
class Ordering {
public:
    explicit Ordering(std::uint32_t core_count);

    const Clock& clock_of(ThreadId thread) const { return threads_[thread].clock; }
    Moment now(Site site) const { return {site, clock_of(site.thread()).time_of(site.thread())}; }

    /// What the thread has done so far, for another to acquire.
    Clock release(ThreadId thread);
    void acquire(ThreadId thread, const Clock& released) { threads_[thread].clock.join(released); }

    void pass_barrier(ThreadId thread, const emulator::BarrierPassed& barrier);
    /// `thread` has seen the word that `signal`, a write or an atomic, put into its core.
    void see_arrival(ThreadId thread, const Access& signal);

    /// Whether `earlier` is over for someone with that clock.
    Order is_over(const Access& earlier, const Clock& clock) const;
    /// Whether `earlier` is over when `later`, an access to the same bytes, takes effect.
    Order between(const Access& earlier, const Access& later) const;

    /// Whether the issuer itself has waited for the end of this transfer, as far as `clock` knows.
    bool is_behind_barrier(const Access& transfer, const Clock& clock) const;

private:
    using Times = std::vector<std::uint32_t>;

    struct BarrierLog {
        emulator::BarrierPassed barrier;
        Times times;
        std::uint32_t forgotten_until = 0;
    };
    /// Signals of one kind, from one thread down one channel, that another thread has seen.
    struct ArrivalLog {
        ThreadId witness;
        std::uint8_t noc;
        std::uint8_t channel;
        bool atomic;
        Times sent;
        Times seen;
    };
    struct Thread {
        Clock clock;
        std::vector<BarrierLog> barriers;
        std::vector<ArrivalLog> arrivals;
    };

    Order has_arrived(const Access& transfer, const Clock& clock) const;

    std::vector<Thread> threads_;
};

}  // namespace tilefuse::check
