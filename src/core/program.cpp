#include "tilefuse/core/program.h"

#include <algorithm>
#include <limits>

namespace tilefuse {

std::string name_of(const KernelDescriptor& kernel) {
    if (kernel.source_type == SourceType::SourceCode) {
        return "inline";
    }
    const std::string file = kernel.kernel_source.substr(kernel.kernel_source.rfind('/') + 1);
    return file.substr(0, file.rfind('.'));
}

std::string name_of(const Program& program) {
    if (!program.name.empty()) {
        return program.name;
    }
    std::vector<std::string> seen;
    std::string name;
    for (const KernelDescriptor& kernel : program.kernels) {
        if (std::string part = name_of(kernel); std::ranges::find(seen, part) == seen.end()) {
            name += (name.empty() ? "" : "+") + part;
            seen.push_back(std::move(part));
        }
    }
    return name.empty() ? "empty" : name;
}

std::vector<std::uint32_t> place_circular_buffers(const Program& program, const Board& board) {
    // Sums are kept wide and clamped, so that an absurd size is refused and does not wrap.
    constexpr std::uint64_t kLargest = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint64_t> ends(board.core_count(), board.l1_user_base);
    std::vector<std::uint32_t> addresses;
    for (const CbDescriptor& buffer : program.cbs) {
        if (buffer.tensor) {
            addresses.push_back(buffer.tensor->address() + buffer.address_offset);
            continue;
        }
        const std::vector<CoreCoord> cores = cores_of(buffer.core_ranges);
        std::uint64_t address = board.l1_user_base;
        for (const CoreCoord core : cores) {
            address = std::max(address, ends.at(board.index_of(core)));
        }
        address = round_up<std::uint64_t>(address, chip::kDramAlignment);
        for (const CoreCoord core : cores) {
            ends[board.index_of(core)] = address + buffer.total_size;
        }
        addresses.push_back(static_cast<std::uint32_t>(std::min(address, kLargest)));
    }
    return addresses;
}

}  // namespace tilefuse
