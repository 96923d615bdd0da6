// The accesses to one memory that a later one could still race with, by address range.
#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <vector>

#include "check/order/access.h"

namespace tilefuse::check {

class AccessMap {
public:
    struct State {
        std::optional<Access> write;      ///< the last
        std::pmr::vector<Access> shared;  ///< reads and atomics since, the latest of each sort
        bool has_atomics = false;
        bool operator==(const State&) const = default;
    };

    /// The stretches lie wholly in `memory` and go with it, which is far quicker than destroying each.
    explicit AccessMap(std::pmr::monotonic_buffer_resource* memory)
        : stretches_(*std::pmr::polymorphic_allocator<>(memory).new_object<Stretches>()),
          following_(stretches_.end()) {}
    AccessMap(const AccessMap&) = delete;
    AccessMap& operator=(const AccessMap&) = delete;

    /// Calls `visit(first address, state)` for each stretch of [begin, end) that has been accessed.
    template <class Visit>
    void for_each(std::uint32_t begin, std::uint32_t end, Visit visit) const {
        visit_from(stretches_.upper_bound(begin), begin, end, visit);
    }

    /// Visits likewise, and then adds `access`.
    template <class Visit>
    void record(std::uint32_t begin, std::uint32_t end, const Access& access, Visit visit) {
        const auto first = begin == last_end_ ? following_ : stretches_.upper_bound(begin);
        visit_from(first, begin, end, visit);
        record_from(first, begin, end, access);
    }

private:
    struct Stretch {
        std::uint32_t begin;
        State state;
    };
    using Stretches = std::pmr::map<std::uint32_t, Stretch>;  // by end

    template <class Visit>
    void visit_from(Stretches::const_iterator stretch, std::uint32_t begin, std::uint32_t end, Visit visit) const {
        for (; stretch != stretches_.end() && stretch->second.begin < end; ++stretch) {
            visit(std::max(begin, stretch->second.begin), stretch->second.state);
        }
    }
    void record_from(Stretches::iterator stretch, std::uint32_t begin, std::uint32_t end, const Access& access);
    Stretches::iterator insert_before(Stretches::iterator next, std::uint32_t end, const Stretch& stretch);
    /// Makes `address` a border if `stretch` spans it. Returns the part before it, or `stretch` if there is none.
    Stretches::iterator split(Stretches::iterator stretch, std::uint32_t address);
    void merge_into(Stretches::iterator stretch);

    Stretches& stretches_;
    // An access often begins where the last one ended.
    std::uint32_t last_end_ = 0;
    Stretches::iterator following_;
    /// Stretches split and merge all the time, so their memory is used again.
    std::vector<Stretches::node_type> spare_;
};

}  // namespace tilefuse::check
