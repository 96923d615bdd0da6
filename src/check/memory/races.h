// Compares every access with the earlier ones to the same bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory_resource>
#include <set>

#include "check/finding_log.h"
#include "check/memory/access_map.h"
#include "check/memory/regions.h"
#include "check/order/ordering.h"
#include "check/order/semaphores.h"

namespace tilefuse::check {

/// A transfer's two accesses count from its issue. The order in which accesses come in does not matter, as long as it
/// agrees with happens-before.
class Races {
public:
    /// What an access of one word writes, where that is known.
    struct WordWrite {
        std::uint32_t value;
        std::optional<std::uint32_t> replaced = {};
    };

    Races(const LaunchInfo& launch, const Regions& regions, const Ordering& ordering, const Semaphores& semaphores,
          FindingLog& log);

    void access(const Access& access, Place place, std::uint32_t bytes, std::optional<WordWrite> word = {});

    /// A push or pop hands these bytes to the other end of a buffer, so the kernel's own transfers must be done with
    /// them.
    void hand_over(Site site, const emulator::BufferEvent& event);

    /// Notes where a one-word write goes, in case its source turns out to be a counter.
    void note_word_write(const Transfer& transfer) {
        word_targets_[{transfer.core, transfer.source.address}] = transfer.destination.address;
    }
    std::optional<Access> last_write(Place place) const;
    /// One of the reads of a byte since its last write, if it had one.
    std::optional<Access> read_since_written(Place place) const;

    /// Judges the stores that raised a counter while it was being sent.
    void finish();

private:
    struct RaisedCounter {
        Access write;
        Access store;
        Place place;
        std::uint32_t times = 0;
    };

    const AccessMap& map_of(Place place) const { return maps_[index_of(place)]; }
    std::size_t index_of(Place place) const {
        return place.bank + (place.memory == BufferType::L1 ? 0 : launch_.board.core_count());
    }
    void compare(const Access& earlier, const Access& later, Place place, std::optional<WordWrite> word);
    void report_unfinished(const Access& transfer, const Access& later, Place place);
    bool is_blamed(const Access& transfer) const {
        return blamed_.contains({transfer.site().kernel(launch_), transfer.pc, transfer.kind});
    }

    const LaunchInfo& launch_;
    const Regions& regions_;
    const Ordering& ordering_;
    const Semaphores& semaphores_;
    FindingLog& log_;
    std::pmr::monotonic_buffer_resource map_memory_;
    std::deque<AccessMap> maps_;  // L1 by core, then DRAM by bank
    /// Transfers that were reported at a push or pop. The races that follow from that would only repeat it.
    std::set<std::tuple<std::uint32_t, std::uint32_t, AccessKind>> blamed_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> word_targets_;  // by core and source address
    std::map<std::pair<std::uint32_t, std::uint32_t>, RaisedCounter> raised_;
};

}  // namespace tilefuse::check
