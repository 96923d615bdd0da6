// Blackhole's errata, and transfers that are left in flight when a kernel ends.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "check/finding_log.h"
#include "check/memory/regions.h"
#include "check/order/ordering.h"

namespace tilefuse::check {

class NocRules {
public:
    NocRules(const LaunchInfo& launch, const Regions& regions, const Ordering& ordering, FindingLog& log);

    /// `target` is the transfer's access to its destination.
    void issue(const Transfer& transfer, const Access& target);
    void end_kernel(Site site);
    /// A load in a loop with no fence has polled a word that `writer` updates.
    void poll_without_fence(Site site, Place place, Site writer);

private:
    void check_dram_endpoint(const Transfer& transfer, std::uint32_t bank);
    void check_at_exit(const Access& target, const Clock& clock);

    const Board& board_;
    const Regions& regions_;
    const Ordering& ordering_;
    FindingLog& log_;
    /// By bank, port and NoC: the first transfer.
    std::vector<std::array<std::array<std::optional<Site>, chip::kNocCount>, 3>> dram_users_;
    /// By thread: the last transfer of each sort, which is over only when all of that sort are.
    std::vector<std::vector<Access>> last_transfers_;
};

}  // namespace tilefuse::check
