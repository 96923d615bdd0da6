// The accesses to one memory that a later one could still race with, by address range.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "check/order/access.h"

namespace tilefuse::check {

class AccessMap {
public:
    struct State {
        std::optional<Access> write;  ///< the last
        std::vector<Access> shared;   ///< reads and atomics since, the latest of each sort
        bool has_atomics = false;
        bool operator==(const State&) const = default;
    };

    /// Calls `visit(first address, state)` for each stretch of [begin, end) that has been accessed.
    template <class Visit>
    void for_each(std::uint32_t begin, std::uint32_t end, Visit visit) const {
        for (auto stretch = stretches_.upper_bound(begin); stretch != stretches_.end() && stretch->second.begin < end;
             ++stretch) {
            visit(std::max(begin, stretch->second.begin), stretch->second.state);
        }
    }

    void record(std::uint32_t begin, std::uint32_t end, const Access& access);

private:
    struct Stretch {
        std::uint32_t begin;
        State state;
    };
    using Stretches = std::map<std::uint32_t, Stretch>;  // by end

    /// Makes `address` a border if `stretch` spans it. Returns the part before it, or `stretch` if there is none.
    Stretches::iterator split(Stretches::iterator stretch, std::uint32_t address);
    void merge_into(Stretches::iterator stretch);

    Stretches stretches_;
};

}  // namespace tilefuse::check
