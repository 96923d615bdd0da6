// The SFPU is one unit, with one set of registers, which the math and pack threads must take turns at.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "check/finding_log.h"
#include "check/order/clock.h"
#include "check/step_queue.h"

namespace tilefuse::check {

/// Math's work comes before pack's by a commit that pack has waited for. Pack's comes before math's by a release that
/// an acquire needed, or by a push that led to a tile which math has worked on.
class SfpuTurns {
public:
    SfpuTurns(const LaunchInfo& launch, FindingLog& log);

    /// `unpacked` is what math has got from the unpacker, and `pack_time` the pack thread's own time.
    void take(Site site, DestStep step, const Clock& unpacked, std::uint32_t pack_time);

private:
    struct Use {
        Moment moment;
        std::uint64_t sections_before;  // that its thread had handed on
    };

    struct Core {
        std::uint64_t sections = 2;
        std::uint64_t acquires = 0;
        std::uint64_t commits = 0;
        std::uint64_t releases = 0;
        bool has_waited = false;
        std::optional<Use> by_math;
        std::optional<Use> by_pack;
    };

    void report(Site math, Site pack);

    FindingLog& log_;
    std::vector<Core> cores_;
};

}  // namespace tilefuse::check
