// The room that read_rows.h needs. Freestanding, for planners too.
#pragma once

#include <cstdint>

namespace tilefuse::contract {

/// From the start of a tile's row to its end, which is a face further on, in whole units of DRAM's alignment.
constexpr std::uint32_t row_span_bytes(std::uint32_t tile_bytes) { return tile_bytes / 4 + 64; }

}  // namespace tilefuse::contract
