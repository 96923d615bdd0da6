// Joins the three threads of a compute kernel that was compiled once for each.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>

#include "emulator/compute/engine.h"

namespace tilefuse::emulator {

/// Every thread's code holds all the calls that its preprocessor let through, and each call acts only on the threads
/// that upstream gives it to. A call on a tile in L1 acts when both unpack and math have come to it.
class ComputeThreads {
public:
    using Words = std::span<std::uint32_t, 8>;

    struct Outcome {
        /// Unset if the thread may go on. Otherwise the same call must come again.
        std::optional<StuckKernel::Cause> waits_for;
        bool changed = true;  ///< whether another thread may now get further
    };

    ComputeThreads(ComputeEngine& engine, bool full_sync) : engine_(engine), dest_sections_(full_sync ? 1 : 2) {}

    /// False for a call that belongs to other threads alone.
    static bool acts_on(ComputeThread thread, std::uint32_t trap, std::uint32_t first_word);

    /// For a call that acts on the thread: one of the compute engine's, or of a mailbox. Throws Fault.
    Outcome serve(ComputeThread thread, std::uint32_t trap, Words words);

    /// Returns whether it was the last one.
    bool end_thread() { return ++ended_ == kCount; }

private:
    static constexpr std::size_t kCount = 3;

    struct Call {
        std::uint32_t trap = 0;
        std::array<std::uint32_t, Words::extent> words{};
        bool is_done = false;
    };

    Outcome meet(std::size_t thread, std::uint32_t trap, Words words);
    Outcome use_mailbox(std::size_t thread, bool writes, Words words);

    ComputeEngine& engine_;
    std::uint32_t dest_sections_;
    std::int64_t filled_sections_ = 0;
    std::size_t ended_ = 0;
    std::array<std::optional<Call>, kCount> standing_at_;
    std::array<std::array<std::deque<std::uint32_t>, kCount>, kCount> mail_;  // by sender and receiver
};

}  // namespace tilefuse::emulator
