// Which elements of a tile hold never-written data, and how that passes through the compute engine.
#pragma once

#include <array>
#include <cstdint>

#include "check/never_written/byte_tags.h"
#include "tilefuse/emulator/tile_events.h"

namespace tilefuse::check {

/// Bit c of word r is element (r, c).
using TileTags = emulator::ElementBits;

/// That of an access which the emulator has let through, and so lies in L1.
inline std::uint32_t extent_of(const emulator::TileAccess& access) {
    return static_cast<std::uint32_t>(access.extent());
}

/// The tags of one tile of an access. Returns false, and leaves `tags` alone, if it has none.
bool read_tile_tags(const ByteTags& l1, const emulator::TileAccess& access, std::uint32_t tile, TileTags& tags);
/// With `accumulate`, tags that are there stay. Null clears them all.
void write_tile_tags(ByteTags& l1, const emulator::TileAccess& access, const TileTags* tags, bool accumulate);

/// The elements of a result that depend on a tagged element of an input.
TileTags spread(const TileTags& input, emulator::Reach reach, const emulator::TileEvent& event);
/// The elements that the event computes, or for a pack those that the edge mask lets through.
TileTags region_of(const emulator::TileEvent& event);

}  // namespace tilefuse::check
