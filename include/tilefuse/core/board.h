// What a Blackhole board is: the one table of chip facts that planners, emulator and timing model read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilefuse/core/grid.h"

namespace tilefuse {

/// Facts that hold for every Blackhole. Sources are paths in tenstorrent/tt-metal, as in the ttnn 0.81.1 wheel.
namespace chip {

// hw/inc/internal/tt-1xx/blackhole/dev_mem_map.h
inline constexpr std::uint32_t kL1Bytes = 1'572'864;
inline constexpr std::uint32_t kDramBankBytes = 4'278'190'080;
inline constexpr std::uint32_t kDataMovementLocalRamBytes = 8192;
inline constexpr std::uint32_t kComputeLocalRamBytes = 4096;

// llrt/hal/tt-1xx/blackhole/bh_hal_tensix.cpp: one core's binaries, arguments, buffer table and semaphores
inline constexpr std::uint32_t kProgramBytes = 70'656;

// hw/inc/internal/tt-1xx/blackhole/noc/noc_parameters.h
inline constexpr std::uint32_t kNocCount = 2;
inline constexpr std::uint32_t kDramAlignment = 64;
inline constexpr std::uint32_t kL1Alignment = 16;
inline constexpr std::uint32_t kNocPacketBytes = 16'384;

// api/tt-metalium/circular_buffer_constants.h and semaphore.hpp; impl/kernels/kernel.cpp
inline constexpr std::uint32_t kCircularBufferCount = 64;
inline constexpr std::uint32_t kSemaphoreCount = 16;
/// Per-core plus common runtime arguments of one kernel. The figure that every revision accepts.
inline constexpr std::uint32_t kMaxRuntimeArgs = 341;

/// Tiles of DEST that one acquire holds.
constexpr std::uint32_t dest_tiles(bool fp32_dest, bool full_sync) { return (fp32_dest ? 4 : 8) * (full_sync ? 2 : 1); }

}  // namespace chip

/// One of the three NoC positions at which a DRAM bank answers.
struct DramEndpoint {
    std::uint32_t bank = 0;
    std::uint32_t port = 0;
};

struct Board {
    std::string_view name;
    CoreCoord grid;  ///< cores that run kernels
    std::uint32_t dram_banks = 0;
    /// First byte of L1 above the firmware and the program. Circular buffers grow up from here.
    std::uint32_t l1_user_base = 0;
    double clock_hz = 0;

    std::uint32_t core_count() const { return grid.x * grid.y; }
    bool contains(CoreCoord core) const { return core.x < grid.x && core.y < grid.y; }
    /// Cores are numbered row by row.
    std::uint32_t index_of(CoreCoord core) const { return core.y * grid.x + core.x; }
    CoreCoord core_at(std::uint32_t index) const { return {index % grid.x, index / grid.x}; }

    /// The translated position by which NoC calls name a logical core. The same on both NoCs.
    static CoreCoord noc_position(CoreCoord core) { return {core.x + (core.x < 7 ? 1 : 3), core.y + 2}; }
    /// The logical core at a NoC position, if one of the grid is there.
    std::optional<CoreCoord> core_at_noc(CoreCoord position) const;

    /// The NoC position that traffic of `noc` must use for a DRAM bank.
    static CoreCoord dram_noc_position(std::uint32_t bank, std::uint32_t noc);
    /// Besides its translated positions, a bank answers where it physically lies, in column 0 or 9.
    std::optional<DramEndpoint> dram_at_noc(CoreCoord position, std::uint32_t noc = 0) const;

    /// The core of each L1 bank. Shuffled, as on a card, though not in a card's order: kernels must not depend on it.
    std::vector<CoreCoord> l1_bank_cores() const;
};

/// p150 (11x10, the default), p150-12x10, p150-13x10 and p100.
std::span<const Board> boards();

/// Throws InvalidInput, with the known names, for any other name.
const Board& board_named(std::string_view name);

/// Advice that names the smallest board with that logical core. Empty if no board has it.
std::string suggest_board(CoreCoord core);
/// The same for a core or a DRAM bank at a NoC position.
std::string suggest_board_at_noc(CoreCoord position);

inline const Board& default_board() { return boards().front(); }

}  // namespace tilefuse
