// What the compute engine reports.
#pragma once

#include <cstdint>

namespace tilefuse::emulator {

/// One call of the compute API, other than the circular-buffer calls.
struct TileEvent {
    std::uint32_t trap = 0;
};

}  // namespace tilefuse::emulator
