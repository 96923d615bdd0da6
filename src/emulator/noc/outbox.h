// Writes that have left their core and not yet landed.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "emulator/event_sink.h"
#include "emulator/noc/command.h"

namespace tilefuse::emulator::noc {

/// What one core sent in one round, in order, with a copy of the data.
struct Outbox {
    static constexpr std::size_t kMaxDramBanks = 8;

    std::vector<std::byte> payloads;
    std::vector<Command> to_l1;
    std::array<std::vector<Command>, kMaxDramBanks> to_dram;
    bool has_dram_writes = false;

    void add(const Command& command, const std::byte* source);
    void clear();
};

/// Carries out a write or an atomic on the bytes of `place`.
void land(const Command& command, const Outbox& outbox, Place place, std::byte* target, const EventSink& events);

void report_sampled(const Transfer& transfer, const EventSink& events);
void report_landed(const Transfer& transfer, Place place, const std::byte* target, const EventSink& events);

}  // namespace tilefuse::emulator::noc
