// Holds every access to memory that the launch owns.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/finding_log.h"
#include "check/memory/regions.h"
#include "check/order/access.h"

namespace tilefuse::check {

class Bounds {
public:
    Bounds(const LaunchInfo& launch, const Regions& regions, FindingLog& log)
        : launch_(launch),
          regions_(regions),
          log_(log),
          addressed_(std::size_t{launch.board.core_count()} * kProcessors) {}

    /// The kernel has used a circular buffer's index, so it may have a pointer into it.
    void note_addressed(Site site, std::uint32_t index) { addressed_[slot_of(site)] |= std::uint64_t{1} << index; }

    /// Each returns whether the access is in bounds.
    bool check(const Access& access, Place place, std::uint32_t bytes);
    /// For an access that names its circular buffer, as the unpacker's and packer's do.
    bool check_in_buffer(const Access& access, Place place, std::uint32_t bytes, std::uint32_t index);
    void check_argument(Site site, const emulator::ArgumentRead& read);

private:
    static constexpr std::size_t kProcessors = emulator::kProcessorCount;
    static std::size_t slot_of(Site site) {
        return site.core * kProcessors + static_cast<std::size_t>(site.processor());
    }

    template <class Describe>
    bool refuse(const Kind& kind, const Access& access, std::uint32_t bytes, Describe describe);
    bool check_low_l1(const Access& access, Place place, std::uint32_t bytes);
    bool check_buffer(const Access& access, Place place, std::uint32_t bytes, const BufferRegion& buffer);
    bool check_tensor(const Access& access, Place place, std::uint32_t bytes, const TensorRegion& tensor);
    bool check_nowhere(const Access& access, Place place, std::uint32_t bytes);

    const LaunchInfo& launch_;
    const Regions& regions_;
    FindingLog& log_;
    std::vector<std::uint64_t> addressed_;
};

}  // namespace tilefuse::check
