#include "tilefuse/emulator/observer.h"

#include "emulator/metalium/abi/memory_map.h"

namespace tilefuse::emulator {

std::string_view name_of(Processor processor) {
    constexpr std::array kNames{"BRISC", "NCRISC", "compute"};
    return kNames.at(static_cast<std::size_t>(processor));
}

std::uint32_t LaunchInfo::semaphore_address(std::uint32_t id) {
    return abi::kSemaphoresAddress + id * abi::kSemaphoreStride;
}

std::uint32_t LaunchInfo::arguments_address(Processor processor, bool common) {
    return abi::kArgumentsAddress + (2 * static_cast<std::uint32_t>(processor) + (common ? 1 : 0)) * kArgumentListBytes;
}

Location LaunchInfo::locate(std::uint32_t core, Processor processor, std::uint32_t pc) const {
    Location location;
    if (const std::uint32_t kernel = kernel_on[core][static_cast<std::size_t>(processor)]; kernel != kNoKernel) {
        const std::vector<Location> frames = symbols[kernel]->frames_at(pc);
        location = frames.empty() ? Location{symbols[kernel]->source_path()} : frames.front();
    }
    location.core = board.core_at(core);
    constexpr std::array kThreads{"", " unpack", " math", " pack"};
    location.processor = std::string(name_of(processor)) + kThreads[static_cast<std::size_t>(thread_at(pc))];
    return location;
}

}  // namespace tilefuse::emulator
