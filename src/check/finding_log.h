// Collects a launch's findings, each once.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "check/kinds.h"
#include "check/site.h"

namespace tilefuse::check {

/// A line's part in a finding.
struct Role {
    Site site;
    std::string_view label = {};
};

Location locate(const LaunchInfo& launch, const Role& role);

/// Whether two findings are of one kind at the same lines.
bool same_cause(const Finding& one, const Finding& other);

/// Each core has a list of its own, so cores may report at the same time. A finding goes on the list of the core whose
/// event is being handled, and the result does not depend on the host's threads.
class FindingLog {
public:
    explicit FindingLog(const LaunchInfo& launch) : launch_(launch), lists_(launch.board.core_count()) {}

    /// The chief role comes first. `describe()` gives the message, and is only called if the finding is new.
    template <class Describe>
    void report(std::uint32_t core, const Kind& kind, std::initializer_list<Role> roles, Describe describe) {
        const auto [entry, is_new] = lists_[core].try_emplace(key_of(kind, roles));
        if (is_new) {
            entry->second = {&kind, roles, describe(), round_, lists_[core].size()};
        }
    }
    /// On the list of the chief role's core.
    template <class Describe>
    void report(const Kind& kind, std::initializer_list<Role> roles, Describe describe) {
        report(roles.begin()->site.core, kind, roles, describe);
    }

    void end_round() { ++round_; }
    void take_round_of(const FindingLog& other) { round_ = other.round_; }
    /// Within a round and a core, the other's findings come after these.
    void add(const FindingLog& other);

    /// In the order in which they first happened.
    std::vector<Finding> findings() const;

private:
    using Key = std::tuple<const Kind*, std::uint64_t, std::uint64_t>;
    struct Entry {
        const Kind* kind = nullptr;
        std::vector<Role> roles;
        std::string message;
        std::uint64_t round = 0;
        std::size_t sequence = 0;
    };

    Key key_of(const Kind& kind, std::initializer_list<Role> roles) const;
    Finding resolve(const Entry& entry) const;

    const LaunchInfo& launch_;
    std::vector<std::map<Key, Entry>> lists_;
    std::uint64_t round_ = 0;
};

}  // namespace tilefuse::check
