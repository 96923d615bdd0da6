// Follows never-written data from L1 through one core's DEST and back.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "check/never_written/tile_tags.h"
#include "check/site.h"

namespace tilefuse::check {

/// The first read of some never-written memory.
struct Origin {
    enum class Memory : std::uint8_t {
        AtPlace,
        AddedTo,  ///< at `place` too, by the packer's accumulation
        Stack,
        Dest,
    };

    Site site;
    Place place;
    Memory memory = Memory::AtPlace;
};

class DestTags {
public:
    /// Where the tagged data in L1 at that address came from.
    using FindOrigin = std::function<Origin(std::uint32_t address)>;

    /// Returns the origin of the tagged data that a pack wrote, if it wrote any.
    std::optional<Origin> apply(Site site, const emulator::TileEvent& event, ByteTags& l1, const FindOrigin& origin_at);

    /// The tags that SFPU code finds in a slot, or null.
    const TileTags* load(std::uint32_t slot);

private:
    struct Slot {
        std::optional<Origin> origin;  // none while no element is tagged
        TileTags tags{};

        void add(const TileTags& more, const Origin& from);
    };

    void store(Site site, const emulator::SfpuRun& run);
    void compute(Site site, const emulator::TileEvent& event, const ByteTags& l1, const FindOrigin& origin_at);
    /// What one tile of an input contributes to a result.
    Slot contribution(Site site, const emulator::TileEvent& event, const emulator::TileInput& input, std::uint32_t tile,
                      const ByteTags& l1, const FindOrigin& origin_at) const;
    bool is_clean(const emulator::TileEvent& event, const ByteTags& l1) const;

    std::array<Slot, emulator::kDestSlots> slots_{};
    std::uint32_t written_ = 0;     // a bit for each slot. The matrix unit may add to the zeros of one that is not.
    std::optional<Origin> loaded_;  // of the last tags that SFPU code loaded, unless from a slot that is not written
};

}  // namespace tilefuse::check
