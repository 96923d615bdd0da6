// One processor's transfers in flight.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/event_sink.h"
#include "emulator/memory.h"
#include "emulator/noc/command.h"
#include "emulator/noc/outbox.h"

namespace tilefuse::emulator::noc {

/// Everything happens as late as the API allows, so that a missing barrier shows. A read lands at its barrier. A write
/// takes its data at a flush or barrier, or else at the end of the core's round, and lands in the next round.
class Interface {
    enum class Stage : std::uint8_t { Issued, Requested, Sampled };
    struct Read {
        Command command;
        Stage stage = Stage::Issued;
    };

public:
    /// They outlive a launch, so that they need not grow again.
    struct Queues {
        std::vector<Read> reads;
        std::vector<Command> writes;  ///< and atomics, that have not left
    };

    Interface(Memory& memory, CommandDecoder& decoder, EventSink& events, Queues& queues, std::uint32_t core,
              Processor processor);

    /// Writes of earlier rounds have landed; this round's go into `outbox`.
    void start_round(Outbox& outbox);

    /// Returns the transfer's size. Throws Fault.
    std::uint32_t issue(abi::Trap trap, std::span<const std::uint32_t, 8> arguments, std::uint32_t pc);
    /// Returns false if the barrier cannot pass before the next round.
    bool barrier(std::uint32_t kind, std::uint32_t flags);

    /// Lets everything leave that nobody waited for.
    void send_writes();
    /// Lets reads land that nobody waited for. Returns whether there were any.
    bool release_reads();

    /// Between rounds: takes the data of the reads that wait for another core's L1.
    void sample_remote_reads();
    bool has_remote_reads() const { return has_remote_reads_; }

private:
    static constexpr std::uint64_t kNoWrite = ~std::uint64_t{0};

    /// Lands the reads that `covers` picks, as far as it can. Returns whether none of them is left.
    template <class Covers>
    bool land_reads(Covers covers);
    bool try_to_land(Read& read);

    Memory& memory_;
    CommandDecoder& decoder_;
    EventSink& events_;
    L1& l1_;
    Processor processor_;
    std::uint64_t next_id_;
    Outbox* outbox_ = nullptr;

    std::vector<Read>& reads_;
    std::vector<std::byte> sampled_;
    bool has_remote_reads_ = false;
    std::vector<Command>& writes_;
    std::uint64_t oldest_write_in_flight_ = kNoWrite;
};

}  // namespace tilefuse::emulator::noc
