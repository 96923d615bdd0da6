// How long a Blackhole takes over things: the timing half of the board table. Cycles are core cycles.
//
// Each constant names its source. "ISA" is tenstorrent/tt-isa-documentation: its BlackholeA0 tree, unless Wormhole is
// named. A name such as `noc_unicast` is a table of published measurements that the constant is fitted to, without the
// held-out experiments; docs/timing.md lists the tables. "Assumed" means that no published figure bears on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "tilefuse/core/board.h"
#include "tilefuse/core/format.h"

namespace tilefuse::chip {

// ---- Layout: soc_descriptors/blackhole_140_arch.yaml. Positions are physical, as NoC 0 counts them.

inline constexpr CoreCoord kTorus{17, 12};

/// Which columns and bank a card lacks is not published. They are taken to be the last ones.
inline CoreCoord core_position(CoreCoord core) { return Board::noc_position(core); }

inline CoreCoord dram_position(std::uint32_t bank, std::uint32_t port) {
    constexpr std::array<std::uint32_t, 2> kColumns{0, 9};
    constexpr std::array<std::array<std::uint32_t, 3>, 4> kRows{{{0, 1, 11}, {2, 10, 3}, {9, 4, 8}, {5, 7, 6}}};
    return {kColumns.at(bank / kRows.size()), kRows.at(bank % kRows.size()).at(port)};
}

// ---- The RISC-V processors run one instruction a cycle, except for these. ISA, BabyRISCV/README.md.

inline constexpr std::uint32_t kLocalLoadCycles = 2;
inline constexpr std::uint32_t kL1LoadCycles = 8;
inline constexpr std::uint32_t kL1StoreCycles = 5;  ///< for each 16-byte block
inline constexpr std::uint32_t kShortestDivisionCycles = 6;
inline constexpr std::uint32_t kLongestDivisionCycles = 33;
/// Independent loads from L1, at most so many instructions apart, follow each other at this interval. `instructions`.
inline constexpr std::uint32_t kOverlappingLoadDistance = 3;
inline constexpr std::uint32_t kL1LoadIntervalCycles = 2;

// ---- The instructions inside an API call, which the emulator runs as one.

inline constexpr std::uint32_t kCommandCycles = 20;  ///< programs and starts a transfer. `noc_unicast`, `dram_burst`
inline constexpr std::uint32_t kTriggerCycles = 9;   ///< starts one that was programmed earlier. `noc_unicast`
inline constexpr std::uint32_t kBarrierCycles = 8;   ///< one look at the NoC's counters. ISA
inline constexpr std::uint32_t kPollCycles = kL1LoadCycles;  ///< from a change to the end of the wait for it
inline constexpr std::uint32_t kBufferCheckCycles = 20;      ///< wait, reserve. `sync`
inline constexpr std::uint32_t kBufferMoveCycles = 29;       ///< push, pop. `sync`
inline constexpr std::uint32_t kSemaphoreCheckCycles = 17;   ///< `sync`

// ---- The NoC

inline constexpr std::uint32_t kFlitBytes = 64;  ///< a link carries one a cycle. ISA, NoC/README.md
inline constexpr std::uint32_t kHopCycles = 9;   ///< likewise
/// Data moves in bursts of this size, each under a header flit: every 2 KiB take 33 cycles. `noc_flows`
inline constexpr std::uint32_t kBurstBytes = 2048;
/// One virtual channel's buffer behind a link. ISA, Wormhole's DRAMTile/README.md
inline constexpr std::uint32_t kLaneFlits = 16;
/// With so many lanes behind a link blocked, their shared space is used up, and the others take this many times as
/// long. The same page has the mechanism and the factor; the count is from `noc_congestion`.
inline constexpr std::uint32_t kStarvingLanes = 2;
inline constexpr std::uint32_t kStarvedSlowdown = 3;

// Through an interface. `noc_unicast`, `sync`
inline constexpr std::uint32_t kSendCycles = 14;
inline constexpr std::uint32_t kReceiveCycles = 20;
inline constexpr std::uint32_t kAcknowledgeCycles = 26;
inline constexpr std::uint32_t kL1ReadCycles = 40;
// Commands that a processor may have waiting, and reads that a core takes in before it has answered them.
// `noc_congestion`
inline constexpr std::uint32_t kCommandQueue = 8;
inline constexpr std::uint32_t kL1ReadQueue = 4;

/// Reserving a multicast's path takes a round trip of each hop, but only this on the way to the first receiver.
/// `noc_multicast`
inline constexpr std::uint32_t kReserveApproachHopCycles = 15;
inline constexpr double kMulticastAckCycles = 0.85;  ///< for each receiver. `noc_multicast`
/// How long a linked multicast keeps others off its path while its next command is being issued. Assumed.
inline constexpr std::uint32_t kLinkedGraceCycles = 64;

// ---- DRAM. A bank serves both NoCs, one request at a time.

/// Read from one bank. `dram_stream` for the p150, `dram_burst` for the p100
constexpr double dram_bytes_per_cycle(const Board& board) { return board.name == "p100" ? 42.3 : 47.0; }
// `dram_burst`
inline constexpr double kDramWriteShare = 0.95;  ///< of the rate of reads
inline constexpr double kDramShortestReadCycles = 18;
inline constexpr double kDramShortestWriteCycles = 7;
inline constexpr std::uint32_t kDramReadCycles = 140;   ///< latency
inline constexpr std::uint32_t kDramWriteCycles = 15;   ///< until it is acknowledged, which is before it is stored
inline constexpr double kDramWriteBacklogCycles = 200;  ///< of writes that a bank takes in ahead
/// From reading to writing or back. `dram_pipeline`
inline constexpr double kDramTurnaroundCycles = 15;
inline constexpr std::uint32_t kDramReadQueue = 32;  ///< `dram_stream`

constexpr double dram_read_cycles(const Board& board, std::uint32_t bytes) {
    return std::max(kDramShortestReadCycles, bytes / dram_bytes_per_cycle(board));
}
constexpr double dram_write_cycles(const Board& board, std::uint32_t bytes) {
    return std::max(kDramShortestWriteCycles, bytes / (dram_bytes_per_cycle(board) * kDramWriteShare));
}

// ---- Unpack, math and pack

/// One fidelity phase of a 32x32x32 product. tt-metal, tech_reports/GEMM_FLOPS
inline constexpr std::uint32_t kProductPhaseCycles = 16;
// On top, for each call. In a block, most of it hides behind the operand that stays in its register.
inline constexpr std::uint32_t kMatmulTileCallCycles = 19;  ///< `matmul_core`
inline constexpr std::uint32_t kMatmulBlockCallCycles = 9;  ///< `matmul_chip`
// `eltwise_reduce`. A copy, an addition and a maximum are one phase.
inline constexpr std::uint32_t kElementwisePhaseCycles = 21;
inline constexpr std::uint32_t kRowReduceCycles = 49;
inline constexpr std::uint32_t kDestMoveCycles = 30;  ///< a tile from DEST to a source register
inline constexpr std::uint32_t kCommitCycles = 8;
inline constexpr std::uint32_t kReleaseCycles = 22;
inline constexpr std::uint32_t kInitCycles = 25;
/// From a compute kernel's push to where others see it: the packer's pipeline drains, and then the count is stored.
inline constexpr std::uint32_t kDrainCycles = 100;
inline constexpr std::uint32_t kSfpuInitCycles = 20;
// Assumed.
inline constexpr std::uint32_t kReconfigureCycles = 20;
inline constexpr std::uint32_t kStartupCycles = 150;
inline constexpr std::uint32_t kComputeBufferCycles = 10;  ///< any call on a circular buffer
inline constexpr std::uint32_t kUnpackIssueCycles = 10;
/// How far a RISC-V can get ahead of its unit, through the queue of instructions between them.
inline constexpr std::uint32_t kRunAheadCycles = 256;

/// One tile. Twice Wormhole's rates (ISA, UNPACR_Regular.md), as L1 and the NoC are twice as wide.
constexpr std::uint32_t unpack_cycles(std::uint32_t tile_bytes) { return std::max(tile_bytes / 128, 16U); }
/// One tile. `eltwise_reduce` for bf16 and fp32; smaller formats are assumed to be no faster.
constexpr std::uint32_t pack_cycles(std::uint32_t tile_bytes) { return std::max(tile_bytes / 64, 32U); }
/// Adding to L1 takes twice as long as writing it. ISA, Wormhole's TensixTile/L1.md
inline constexpr std::uint32_t kAccumulatingPackFactor = 2;

// ---- The SFPU

/// Upstream has up to three routines for a function: for a 16-bit result, for fp32, and a fast one.
enum class SfpuMode : std::uint8_t { Bf16, Fp32, Approximate };

/// A whole tile. `function` is a TileEvent's name, such as "exp". The table and its sources are in board_timing.cpp.
std::uint32_t sfpu_tile_cycles(std::string_view function, SfpuMode mode);
/// If not, that figure is a guess.
bool has_sfpu_cost(std::string_view function);

inline constexpr std::uint32_t kSfpuCallCycles = 10;  ///< `sfpu`
// Reducing one tile along its rows or its columns. Counted, as in board_timing.cpp
inline constexpr std::uint32_t kSfpuRowFoldCycles = 136;
inline constexpr std::uint32_t kSfpuColumnFoldCycles = 92;
// Counted, as in board_timing.cpp. An operation on two tiles, of which one's first column or row is spread over it; and
// what the product of two tiles takes on top, to round itself for a 16-bit DEST.
inline constexpr std::uint32_t kSfpuColumnBroadcastCycles = 248;
inline constexpr std::uint32_t kSfpuRowBroadcastCycles = 116;
inline constexpr std::uint32_t kSfpuRoundingCycles = 416;

// ---- Between two programs that replay back to back from a trace. `launch`

inline constexpr double kLaunchCycles = 2470;
inline constexpr double kLaunchCyclesPerCore = 3.5;
inline constexpr double kLaunchCyclesPerBuffer = 11;
inline constexpr double kLaunchBytesPerCycle = 30;  ///< of kernel code

}  // namespace tilefuse::chip
