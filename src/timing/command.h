// What a kernel asks of a NoC, cut down to what decides its time.
#pragma once

#include <cstdint>

namespace tilefuse::timing {

struct Command {
    std::uint32_t bytes = 0;
    std::uint32_t address = 0;  ///< that a write to L1 lands at
    /// The core or DRAM bank at the other end. For a multicast, the rectangle's first core.
    std::uint8_t peer = 0;
    std::uint8_t last_peer = 0;  ///< the rectangle's opposite corner
    std::uint8_t channel = 0;
    std::uint8_t transaction_id = 0;
    std::uint8_t noc : 1 = 0;
    std::uint8_t dram_port : 2 = 0;
    bool is_read : 1 = false;
    bool is_atomic : 1 = false;
    bool in_dram : 1 = false;
    bool posted : 1 = false;
    bool multicast : 1 = false;
    bool linked : 1 = false;
    bool loopback : 1 = false;
    std::uint32_t unused : 22 = 0;
};

}  // namespace tilefuse::timing
