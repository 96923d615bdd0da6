#include "emulator/deadlock_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/metalium/abi/memory_map.h"

namespace tilefuse::emulator {

std::string describe(const StuckKernel& stuck) {
    using Cause = StuckKernel::Cause;
    const char* pages = stuck.wanted == 1 ? "page" : "pages";
    const std::uint32_t id = (stuck.target - abi::kSemaphoresAddress) / abi::kSemaphoreStride;
    switch (stuck.cause) {
        case Cause::BufferPages:
            return fmt::format("waits for {} {} of circular buffer {}, which holds {}", stuck.wanted, pages,
                               stuck.target, stuck.found);
        case Cause::BufferRoom:
            return fmt::format("waits to reserve {} {} of circular buffer {}, which has room for {}", stuck.wanted,
                               pages, stuck.target, stuck.found);
        case Cause::Spin:
            return "spins forever in a loop that changes nothing";
        default:
            return fmt::format("waits for {} to be {}{}, and it is {}",
                               id < chip::kSemaphoreCount ? fmt::format("semaphore {}", id)
                                                          : fmt::format("the semaphore at {:#x}", stuck.target),
                               stuck.cause == Cause::SemaphoreAtLeast ? "at least " : "", stuck.wanted, stuck.found);
    }
}

Finding deadlock_finding(const LaunchInfo& launch, std::span<const StuckKernel> stuck) {
    constexpr std::size_t kMaxLines = 12;
    const auto same_line = [&launch](const StuckKernel& one, const StuckKernel& other) {
        const auto slot = static_cast<std::size_t>(one.processor);
        return one.processor == other.processor && one.pc == other.pc &&
               launch.kernel_on[one.core][slot] == launch.kernel_on[other.core][slot];
    };
    Finding finding{.kind = "deadlock"};
    for (auto kernel = stuck.begin(); kernel != stuck.end() && finding.locations.size() < kMaxLines; ++kernel) {
        const auto is_twin = [&](const StuckKernel& other) { return same_line(*kernel, other); };
        if (std::any_of(stuck.begin(), kernel, is_twin)) {
            continue;
        }
        const auto cores = static_cast<std::uint32_t>(std::ranges::count_if(stuck, is_twin));
        Location& location = finding.locations.emplace_back(launch.locate(kernel->core, kernel->processor, kernel->pc));
        location.label = describe(*kernel) + (cores > 1 ? fmt::format(" ({} cores are stuck here)", cores) : "");
        if (finding.locations.size() == 1) {
            finding.core_count = cores;
            finding.message = fmt::format("deadlock: {} of core {} {}", location.processor,
                                          to_string(launch.board.core_at(kernel->core)), describe(*kernel));
        }
    }
    return finding;
}

}  // namespace tilefuse::emulator
