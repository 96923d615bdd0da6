// A launch as the model replays it: what each thread does, in its own order, with every wait spelt out as a count.
//
// The emulator's order of events is one that the program allows, not the chip's. So nothing of that order is kept
// but what the program itself enforces. Each wait becomes "until this counter has reached that number": pages pushed
// or popped, DEST sections handed over, writes that have changed a word. Counts only rise and the emulator's order
// satisfied them all, so a replay cannot deadlock.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "tilefuse/core/board.h"
#include "tilefuse/emulator/events.h"
#include "tilefuse/timing/profile.h"
#include "timing/command.h"

namespace tilefuse::timing {

/// A core's counters.
namespace counter {

inline constexpr std::uint16_t kNothing = 0;
inline constexpr std::uint16_t kUnpacked = 1;  ///< calls whose first operands are in the source registers
inline constexpr std::uint16_t kConsumed = 2;  ///< calls that the matrix unit has finished with
inline constexpr std::uint16_t kCommitted = 3;
inline constexpr std::uint16_t kReleased = 4;
constexpr std::uint16_t pushed(std::uint32_t buffer) { return static_cast<std::uint16_t>(5 + buffer); }
constexpr std::uint16_t popped(std::uint32_t buffer) { return pushed(chip::kCircularBufferCount + buffer); }
/// Writes to `CoreRecording::watched_words[index]`.
constexpr std::uint16_t word(std::size_t index) {
    return static_cast<std::uint16_t>(popped(chip::kCircularBufferCount) + index);
}

}  // namespace counter

/// The RISC-V runs for `issue_cycles`. Then, in this order and each only if it is set: the thread waits for a counter,
/// keeps a unit busy, raises a counter, and takes its `action`.
struct Step {
    enum class Action : std::uint8_t {
        None,
        Transfer,  ///< issues the thread's next command
        Barrier,   ///< `target` holds a `barrier_slot`
        OpenZone,  ///< `target` is an index into the thread's `zones`
        CloseZone,
    };

    std::uint64_t issue_cycles = 0;
    std::uint32_t pc = 0;
    std::uint32_t target = 0;
    std::uint32_t busy_cycles = 0;
    std::uint32_t amount = 1;
    std::uint16_t awaits = counter::kNothing;
    std::uint16_t raises = counter::kNothing;
    std::uint8_t raise_delay = 0;  ///< cycles until others see it
    std::uint8_t awaited_core = kOwnCore;
    Resource unit = Resource::Matrix;
    Action action = Action::None;

    static constexpr std::uint8_t kOwnCore = 0xFF;

    bool operator==(const Step&) const = default;
};

/// A processor counts its unfinished transfers by what a barrier may ask of them, by NoC, and by transaction id.
inline constexpr std::uint32_t kAnyTransaction = 16;
inline constexpr std::uint32_t kBarrierSlots = 5 * chip::kNocCount * (kAnyTransaction + 1);

constexpr std::uint32_t barrier_slot(emulator::BarrierKind kind, std::uint32_t noc, std::uint32_t transaction_id) {
    return (static_cast<std::uint32_t>(kind) * chip::kNocCount + noc) * (kAnyTransaction + 1) +
           std::min(transaction_id, kAnyTransaction);
}
constexpr emulator::BarrierKind barrier_kind(std::uint32_t slot) {
    return static_cast<emulator::BarrierKind>(slot / (chip::kNocCount * (kAnyTransaction + 1)));
}

struct ThreadRecording {
    std::vector<Step> steps;
    std::vector<Command> commands;
    std::vector<std::string_view> zones;
};

struct CoreRecording {
    std::array<ThreadRecording, kThreadCount> threads;
    /// The L1 addresses that someone waits on, rising.
    std::vector<std::uint32_t> watched_words;
    Work work;
    std::set<std::string_view> guessed_routines;
    std::uint64_t noc_bytes = 0;
};

/// By core index.
using Recording = std::vector<CoreRecording>;

}  // namespace tilefuse::timing
