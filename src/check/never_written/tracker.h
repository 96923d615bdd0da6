// Follows never-written data through a launch, and reports it only where it matters.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "check/finding_log.h"
#include "check/memory/regions.h"
#include "check/never_written/dest_tags.h"
#include "check/never_written/memory_tags.h"

namespace tilefuse::check {

/// Tags move when the emulator moves the data, so this runs as events happen, for many cores at once. It keeps to the
/// emulator's own discipline: a core's calls touch only that core's state, or read what no one is writing.
class NeverWrittenTracker {
public:
    NeverWrittenTracker(const LaunchInfo& launch, const Regions& regions, MemoryTags& tags, FindingLog& log);

    void observe(std::uint32_t core, const emulator::Event& event);
    std::uint32_t load(std::uint32_t core, std::uint32_t address, std::uint32_t bytes);
    void store(std::uint32_t core, std::uint32_t address, std::uint32_t bytes, std::uint32_t mask);
    const TileTags* load_dest(std::uint32_t core, std::uint32_t slot) { return cores_[core].dest.load(slot); }
    void end_round();

    /// Reports the logical elements that are still tagged where the launch wrote tagged data, and untags their pages,
    /// so that later launches are not blamed for them.
    void finish();

private:
    struct Payload {
        ByteTags tags;
        Origin origin;
    };
    using Payloads = std::unordered_map<std::uint64_t, Payload>;  // of the transfers that carry tags, by id

    /// Tagged data that was written into a tensor. It may yet be overwritten, or lie in padding only.
    struct Suspect {
        Site site;
        Origin origin;
    };
    struct Core {
        DestTags dest;
        Payloads reads;
        std::array<Payloads, 2> writes;                 // by round: receivers read the last round's
        std::map<const BufferRegion*, Origin> origins;  // of the tagged data that was put into each buffer
        std::map<std::pair<const TensorRegion*, std::uint32_t>, Suspect> suspects;  // by page
        std::array<std::optional<Origin>, emulator::kProcessorCount> loaded;        // the last tagged load
        bool access_is_tagged = false;  // the load or store whose event comes next
    };

    void sample(const Transfer& transfer);
    void land(std::uint32_t core, const emulator::TransferLanded& landed);
    void access(Site site, const emulator::L1Access& access);
    void compute(Site site, const emulator::TileEvent& event);
    std::string describe(const Origin& origin) const;
    void use(Site site, emulator::TaggedUse::Use use);
    Origin origin_at(Site reader, Place place) const;
    void note_tagged_write(std::uint32_t core, Site site, Place place, std::uint32_t bytes, const Origin& origin);
    void check_page(const TensorRegion& tensor, std::uint32_t page, const Suspect& suspect);

    const Regions& regions_;
    MemoryTags& tags_;
    FindingLog& log_;
    std::vector<Core> cores_;
    std::size_t round_ = 0;
};

}  // namespace tilefuse::check
