// The counters behind barriers and transaction ids: BlackholeA0/NoC/Counters.md.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "check/finding_log.h"
#include "check/order/ordering.h"

namespace tilefuse::check {

/// A core has one set of counters on each NoC. A barrier waits until one of them equals a count that the processor
/// keeps by itself, or, given a transaction id, until that id's counter of unanswered requests is zero.
class CounterRules {
public:
    CounterRules(const LaunchInfo& launch, Ordering& ordering, FindingLog& log);

    void issue(const emulator::TransferIssued& issued);
    void pass_barrier(Site site, const emulator::BarrierPassed& barrier);
    void change(Site site, const emulator::CounterEvent& event);
    void end_kernel(Site site);

private:
    static constexpr std::size_t kBarrierKinds = 5;
    static constexpr std::size_t kTransactionIds = 16;
    static constexpr std::size_t kCommandBuffers = 4;

    /// One processor's count for one kind of barrier.
    struct Count {
        std::int32_t surplus = 0;  // over what it has sent
        Site miscounted;
        std::optional<Moment> last_issue;
        std::optional<Moment> last_barrier;
    };

    struct User {
        std::array<Count, kBarrierKinds> counts;
        std::optional<Clock> synchronised;  // what it knew when it last took the NoC's counts
        std::array<std::optional<Site>, kCommandBuffers> marks_writes;
    };

    struct Interface {
        std::array<User, 2> users;  // by processor
        std::array<std::optional<Access>, kTransactionIds> spoiled_by;
    };

    Interface& interface_of(Site site, std::uint32_t noc) { return interfaces_[site.core][noc]; }
    const DataMovementConfig& config_of(Site site) const;
    void report_shared(Site transfer, Site barrier, std::uint32_t noc);

    const LaunchInfo& launch_;
    Ordering& ordering_;
    FindingLog& log_;
    std::vector<std::array<Interface, chip::kNocCount>> interfaces_;  // by core
};

}  // namespace tilefuse::check
