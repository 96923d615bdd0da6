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
    Site site;
    Place place;
};

class DestTags {
public:
    /// Where the tagged data in L1 at that address came from.
    using FindOrigin = std::function<Origin(std::uint32_t address)>;

    /// Returns the origin of the tagged data that a pack wrote, if it wrote any.
    std::optional<Origin> apply(const emulator::TileEvent& event, ByteTags& l1, const FindOrigin& origin_at);

private:
    struct Slot {
        std::optional<Origin> origin;  // none while no element is tagged
        TileTags tags{};

        void add(const TileTags& more, const Origin& from);
    };

    void compute(const emulator::TileEvent& event, const ByteTags& l1, const FindOrigin& origin_at);
    /// What one tile of an input contributes to a result.
    Slot contribution(const emulator::TileEvent& event, const emulator::TileInput& input, std::uint32_t tile,
                      const ByteTags& l1, const FindOrigin& origin_at) const;
    bool is_clean(const emulator::TileEvent& event, const ByteTags& l1) const;

    std::array<Slot, emulator::kDestSlots> slots_{};
};

}  // namespace tilefuse::check
