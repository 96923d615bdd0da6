// What the chip's manual asks of multicasts: BlackholeA0/NoC/MemoryMap.md, NOC_CMD_VC_LINKED and NOC_CMD_PATH_RESERVE.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "check/finding_log.h"
#include "check/order/ordering.h"

namespace tilefuse::check {

class MulticastRules {
public:
    MulticastRules(const LaunchInfo& launch, const Ordering& ordering, FindingLog& log);

    /// For every transfer. `target` is its access to its destination.
    void issue(const emulator::TransferIssued& issued, const Access& target);
    void end_kernel(Site site);

private:
    struct Multicast {
        Access target;
        std::span<const std::uint16_t> receivers;
        emulator::Corners corners;
    };

    /// Only the first multicast of a linked transaction reserves its path.
    void check_route(const Multicast& own, bool reserves);
    bool is_over(const Multicast& multicast, const Clock& clock) const;

    const Board& board_;
    const Ordering& ordering_;
    FindingLog& log_;
    /// By core and NoC: the multicast whose linked transaction is still open.
    std::vector<std::array<std::optional<Multicast>, chip::kNocCount>> open_;
    /// By NoC and router: the last multicast through it.
    std::array<std::vector<std::optional<Multicast>>, chip::kNocCount> last_;
};

}  // namespace tilefuse::check
