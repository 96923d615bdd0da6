// What one call of the compute API costs each of the three threads.
#pragma once

#include <cstdint>

#include "tilefuse/emulator/tile_events.h"

namespace tilefuse::timing {

/// A call of the matrix unit, which unpack feeds.
struct MatrixCost {
    std::uint32_t unpack_cycles = 0;  ///< until the matrix unit can start; 0 if no input lies in L1
    std::uint32_t math_cycles = 0;
    std::uint32_t peak_cycles = 0;  ///< of products alone, at the unit's peak rate
    bool unpacks_to_dest = false;   ///< then unpack cannot work ahead of math
};

MatrixCost matrix_cost(const emulator::TileEvent& event);
std::uint32_t sfpu_cost(const emulator::TileEvent& event);
bool is_cost_guessed(const emulator::TileEvent& sfpu_event);
std::uint32_t pack_cost(const emulator::TileEvent& event);

}  // namespace tilefuse::timing
