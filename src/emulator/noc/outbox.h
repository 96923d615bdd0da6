// Writes that have left their core and not yet landed.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "emulator/event_sink.h"
#include "emulator/memory.h"
#include "emulator/noc/command.h"

namespace tilefuse::emulator::noc {

/// What one core sent in one round, in order, with a copy of the data.
struct Outbox {
    static constexpr std::size_t kMaxDramBanks = 8;

    std::vector<std::byte> payloads;
    /// Those of large multicasts, which their receivers borrow.
    std::vector<SharedBytes> shared_payloads;
    std::vector<Command> to_l1;
    std::array<std::vector<Command>, kMaxDramBanks> to_dram;
    bool has_dram_writes = false;

    void add(const Command& command, const std::byte* source);
    void clear();

    /// Each carries out one of this outbox's commands.
    void land_in_l1(const Command& command, std::uint32_t core, L1& l1, const EventSink& events) const;
    void land_in_dram(const Command& command, Memory& memory, const EventSink& events) const;
};

void report_sampled(const Transfer& transfer, const EventSink& events);
void report_landed(const Transfer& transfer, Place place, const std::byte* landed, const EventSink& events);

}  // namespace tilefuse::emulator::noc
