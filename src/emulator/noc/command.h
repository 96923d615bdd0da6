// From a NoC trap's registers to a transfer that is known to be legal.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "emulator/memory.h"
#include "emulator/metalium/abi/traps.h"
#include "tilefuse/core/board.h"
#include "tilefuse/emulator/events.h"

namespace tilefuse::emulator::noc {

struct Command {
    Transfer transfer;
    const std::vector<std::uint16_t>* receivers = nullptr;  ///< of a multicast
    std::uint32_t payload_offset = 0;                       ///< of its sampled data; the index of a shared payload
    Corners corners = {};                                   ///< of a multicast
    std::uint8_t byte_enables = 0;                          ///< of an inline write
};

/// What answers at each NoC position. The same for every core and launch of a board.
class Endpoints {
public:
    struct Endpoint {
        bool exists = false;
        BufferType memory = BufferType::L1;
        std::uint8_t bank = 0;
        std::uint8_t dram_port = 0;
    };

    explicit Endpoints(const Board& board);

    const Board& board() const { return board_; }
    /// `position` is y << 6 | x.
    Endpoint at(std::uint32_t position, std::uint32_t noc) const { return table_[position * chip::kNocCount + noc]; }

private:
    Board board_;
    std::vector<Endpoint> table_;
};

/// One core's decoder.
class CommandDecoder {
public:
    CommandDecoder(const Endpoints& endpoints, const Memory& memory, std::uint32_t core)
        : endpoints_(endpoints), memory_(memory), core_(static_cast<std::uint16_t>(core)) {}

    /// Fills in all but the transfer's id, pc and processor. Throws Fault for a bad or misaligned address, and for a
    /// multicast whose count is not that of its receivers.
    void decode(abi::Trap trap, std::span<const std::uint32_t, 8> arguments, Command& command);

private:
    Place resolve(std::uint64_t noc_address, Transfer& transfer) const;
    Place resolve_multicast(std::uint64_t noc_address, std::uint32_t flags, std::uint32_t count, Command& command);
    std::vector<std::uint16_t> receivers_of(std::uint32_t rectangle, bool against_noc0, bool loopback) const;

    const Endpoints& endpoints_;
    const Memory& memory_;
    std::uint16_t core_;
    std::map<std::uint64_t, std::vector<std::uint16_t>> receivers_;  // by rectangle, NoC and loopback
};

}  // namespace tilefuse::emulator::noc
