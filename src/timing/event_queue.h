// The clock of the discrete-event model.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace tilefuse::timing {

using Cycle = std::uint64_t;

/// Something to attend to: `index` names a thread, lane, link, interface or raising of a counter.
struct Wakeup {
    enum class Kind : std::uint8_t { Thread, Lane, Link, Multicast, Counter };
    Kind kind = Kind::Thread;
    std::uint32_t index = 0;
};

/// A timing wheel: nearly everything happens within a few hundred cycles, and costs constant time. Wakeups of one
/// cycle come in the order in which they were scheduled.
class EventQueue {
public:
    Cycle now() const { return now_; }

    /// `when` must not lie in the past.
    void schedule(Cycle when, Wakeup wakeup) {
        if (when - now_ >= kSlots) {
            distant_.emplace(when, wakeup);
            return;
        }
        const std::size_t slot = when % kSlots;
        slots_[slot].push_back(wakeup);
        occupied_[slot / kWordBits] |= std::uint64_t{1} << (slot % kWordBits);
        ++near_count_;
    }

    /// Moves the clock on to the next wakeup, if there is one.
    std::optional<Wakeup> next() {
        if (taken_ == slots_[now_ % kSlots].size() && !advance()) {
            return std::nullopt;
        }
        --near_count_;
        return slots_[now_ % kSlots][taken_++];
    }

private:
    static constexpr std::size_t kSlots = 2048;
    static constexpr std::size_t kWordBits = 64;

    bool advance() {
        const std::size_t slot = now_ % kSlots;
        slots_[slot].clear();
        occupied_[slot / kWordBits] &= ~(std::uint64_t{1} << (slot % kWordBits));
        taken_ = 0;
        if (near_count_ == 0 && distant_.empty()) {
            return false;
        }
        now_ = near_count_ == 0 ? distant_.begin()->first : next_occupied();
        while (!distant_.empty() && distant_.begin()->first - now_ < kSlots) {
            const auto entry = distant_.extract(distant_.begin());
            schedule(entry.key(), entry.mapped());
        }
        return true;
    }

    Cycle next_occupied() const {
        for (Cycle time = now_;; time += kWordBits - time % kWordBits) {
            if (const std::uint64_t bits = occupied_[time % kSlots / kWordBits] >> (time % kWordBits); bits != 0) {
                return time + std::countr_zero(bits);
            }
        }
    }

    Cycle now_ = 0;
    std::size_t taken_ = 0;  ///< from the current slot
    std::size_t near_count_ = 0;
    std::vector<std::vector<Wakeup>> slots_{kSlots};
    std::array<std::uint64_t, kSlots / kWordBits> occupied_{};
    std::multimap<Cycle, Wakeup> distant_;
};

}  // namespace tilefuse::timing
