#include "timing/replay.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "timing/noc.h"

namespace tilefuse::timing {
namespace {

using emulator::BarrierKind;

StallCause cause_of(std::uint16_t awaited) {
    if (awaited >= counter::word(0)) {
        return StallCause::Semaphore;
    }
    if (awaited >= counter::pushed(0)) {
        return awaited >= counter::popped(0) ? StallCause::BufferRoom : StallCause::BufferPages;
    }
    if (awaited == counter::kCommitted) {
        return StallCause::DestFull;
    }
    return awaited == counter::kReleased ? StallCause::DestFree : StallCause::Operands;
}

/// The barrier that waits for a command to leave, if any does.
std::optional<BarrierKind> flush_of(const Command& command) {
    if (command.is_read || command.is_atomic) {
        return std::nullopt;
    }
    return command.posted ? BarrierKind::PostedFlushed : BarrierKind::WritesFlushed;
}

/// The barrier that waits for a command to be answered, if any does.
std::optional<BarrierKind> barrier_of(const Command& command) {
    if (command.is_read) {
        return BarrierKind::Reads;
    }
    if (command.posted) {
        return std::nullopt;
    }
    return command.is_atomic ? BarrierKind::Atomics : BarrierKind::Writes;
}

/// The word to start is a multicast, which reaches the far cores later.
Cycle start_delay(CoreCoord core) {
    return Cycle{route_between(0, router_at(0, chip::core_position(core))).hops()} * chip::kHopCycles;
}

constexpr std::size_t kStepsAhead = 6;

class Replay final : private NocClient {
public:
    Replay(const Board& board, const Recording& recording, std::size_t timeline_limit)
        : recording_(recording),
          timeline_limit_(timeline_limit),
          noc_(board, events_, *this),
          sfpu_free_at_(recording.size()) {
        timing_.cores.resize(recording.size());
        timing_.dram_busy_cycles.resize(board.dram_banks);
        for (std::uint32_t core = 0; core < recording.size(); ++core) {
            first_counter_.push_back(static_cast<std::uint32_t>(counters_.size()));
            counters_.resize(counters_.size() + counter::word(recording[core].watched_words.size()));
            for (std::uint32_t thread = 0; thread < kThreadCount; ++thread) {
                const ThreadRecording& script = recording[core].threads[thread];
                if (!script.steps.empty()) {
                    const bool moves_data = static_cast<Thread>(thread) < Thread::Unpack;
                    threads_.push_back({.script = &script,
                                        .timing = &timing_.cores[core][thread],
                                        .core = core,
                                        .time = start_delay(board.core_at(core)),
                                        .unfinished = std::vector<Unfinished>(moves_data ? kBarrierSlots : 0)});
                }
            }
        }
        const Cycle first_start = threads_.empty() ? 0 : std::ranges::min_element(threads_, {}, &Runner::time)->time;
        for (std::uint32_t index = 0; index < threads_.size(); ++index) {
            Runner& thread = threads_[index];
            thread.timing->start = thread.issue_time = thread.time -= first_start;
            events_.schedule(thread.time, {Wakeup::Kind::Thread, index});
        }
    }

    Timing run() {
        do {
            run_until_quiet();
        } while (release_packers());
        if (std::ranges::any_of(threads_, [](const Runner& thread) { return !thread.has_ended(); })) {
            throw std::logic_error("the timing model left a kernel waiting, which is a defect in tilefuse");
        }
        for (std::uint32_t link = 0; link < kLinkCount; ++link) {
            timing_.link_busy_cycles.push_back(noc_.fabric().busy_cycles(link));
        }
        for (std::uint32_t bank = 0; bank < timing_.dram_busy_cycles.size(); ++bank) {
            timing_.dram_busy_cycles[bank] = static_cast<Cycle>(noc_.dram_busy_cycles(bank));
        }
        return std::move(timing_);
    }

private:
    enum class Phase : std::uint8_t { Issue, Await, Act };

    struct Unfinished {
        Cycle last_done = 0;
        std::uint32_t count = 0;
    };

    struct Runner {
        const ThreadRecording* script = nullptr;
        ThreadTiming* timing = nullptr;
        std::uint32_t core = 0;
        std::size_t step = 0;
        std::size_t command = 0;
        Phase phase = Phase::Issue;
        /// The RISC-V hands work to its unit through a queue, so it runs ahead of `time`, which is the unit's.
        Cycle issue_time = 0;
        Cycle time = 0;
        bool waits_for_noc = false;
        std::uint32_t next_waiting = kNone;  ///< for the same counter
        std::uint32_t queued_commands = 0;
        std::vector<Unfinished> unfinished;  ///< by barrier_slot
        std::vector<std::size_t> open_zones;

        bool has_ended() const { return step == script->steps.size(); }
    };

    struct Raise {
        std::uint32_t counter = 0;
        std::uint32_t amount = 1;
    };

    struct Counter {
        std::uint32_t value = 0;
        std::uint32_t first_waiting = kNone;
    };

    void run_until_quiet() {
        while (const std::optional<Wakeup> wakeup = events_.next()) {
            if (wakeup->kind == Wakeup::Kind::Thread) {
                resume(wakeup->index);
            } else if (wakeup->kind == Wakeup::Kind::Counter) {
                raise(raises_[wakeup->index]);
                raises_.remove(wakeup->index);
            } else {
                noc_.wake(*wakeup);
            }
        }
    }

    // The packer's wait for DEST is the one wait that may stand before its cause in program order. If the commit never
    // comes, the kernel would hang on a card; that is for the checker to say, and here the packer goes on.
    bool release_packers() {
        bool released = false;
        for (const std::uint32_t first : first_counter_) {
            if (counters_[first + counter::kCommitted].first_waiting != kNone) {
                raise({first + counter::kCommitted});
                released = true;
            }
        }
        return released;
    }

    // Runs a thread until it waits, or until it would get ahead of the clock with something that others can see.
    void resume(std::uint32_t index) {
        Runner& thread = threads_[index];
        while (!thread.has_ended()) {
            const Step& step = thread.script->steps[thread.step];
            if (thread.phase == Phase::Issue) {
                // Hundreds of threads go through their lists in turn, which is more than the host's caches follow.
                __builtin_prefetch(&step + kStepsAhead);
                const Cycle queue_start = thread.time - std::min<Cycle>(thread.time, chip::kRunAheadCycles);
                thread.issue_time = std::max(thread.issue_time, queue_start) + step.issue_cycles;
                thread.time = std::max(thread.time, thread.issue_time);
                thread.timing->busy_cycles[static_cast<std::size_t>(Resource::Issue)] += step.issue_cycles;
                thread.phase = Phase::Await;
            }
            if (thread.phase == Phase::Await) {
                if (!await(index, step) || !work(index, step)) {
                    return;
                }
                if (step.raises != counter::kNothing) {
                    raise_at(thread.time + step.raise_delay, {first_counter_[thread.core] + step.raises, step.amount});
                }
                thread.phase = Phase::Act;
            }
            if (!act(index, step)) {
                return;
            }
            thread.phase = Phase::Issue;
            ++thread.step;
        }
        thread.timing->end = thread.time;
    }

    /// Whether the clock has reached the thread's time. If not, the thread resumes when it has.
    bool is_due(std::uint32_t index) {
        if (threads_[index].time <= events_.now()) {
            return true;
        }
        events_.schedule(threads_[index].time, {Wakeup::Kind::Thread, index});
        return false;
    }

    bool await(std::uint32_t index, const Step& step) {
        if (step.awaits == counter::kNothing) {
            return true;
        }
        Runner& thread = threads_[index];
        const std::uint32_t core = step.awaited_core == Step::kOwnCore ? thread.core : step.awaited_core;
        Counter& awaited = counters_[first_counter_[core] + step.awaits];
        if (awaited.value < step.target) {
            thread.next_waiting = std::exchange(awaited.first_waiting, index);
            return false;
        }
        // Buffers and words are polled by the RISC-V itself. The other waits are instructions in the unit's queue.
        const bool is_polled = step.awaits >= counter::pushed(0);
        const Cycle reached = events_.now() + (is_polled ? chip::kPollCycles : 0);
        if (events_.now() > thread.time) {
            stall_until(thread, step, reached, cause_of(step.awaits));
            thread.issue_time = is_polled ? thread.time : thread.issue_time;
        }
        return true;
    }

    bool work(std::uint32_t index, const Step& step) {
        if (step.busy_cycles == 0) {
            return true;
        }
        Runner& thread = threads_[index];
        if (step.unit == Resource::Sfpu) {
            if (!is_due(index)) {
                return false;
            }
            stall_until(thread, step, sfpu_free_at_[thread.core], StallCause::SfpuBusy);
            sfpu_free_at_[thread.core] = thread.time + step.busy_cycles;
        }
        const auto unit = static_cast<std::uint32_t>(step.unit);
        note(thread, {thread.time, thread.time + step.busy_cycles, 0, unit, Span::Kind::Work});
        thread.timing->busy_cycles[unit] += step.busy_cycles;
        thread.time += step.busy_cycles;
        return true;
    }

    bool act(std::uint32_t index, const Step& step) {
        Runner& thread = threads_[index];
        switch (step.action) {
            case Step::Action::Transfer:
                return is_due(index) && issue_command(index, step);
            case Step::Action::Barrier:
                return pass_barrier(thread, step);
            case Step::Action::OpenZone:
                thread.open_zones.push_back(thread.timing->zones.size());
                thread.timing->zones.push_back({thread.time, thread.time, step.pc, step.target, Span::Kind::Zone});
                break;
            case Step::Action::CloseZone:
                if (!thread.open_zones.empty()) {
                    thread.timing->zones[thread.open_zones.back()].end = thread.time;
                    thread.open_zones.pop_back();
                }
                break;
            case Step::Action::None:
                break;
        }
        return true;
    }

    bool issue_command(std::uint32_t index, const Step& step) {
        Runner& thread = threads_[index];
        if (thread.queued_commands >= chip::kCommandQueue) {
            thread.waits_for_noc = true;
            return false;
        }
        stall_until(thread, step, events_.now(), StallCause::NocQueue);
        thread.issue_time = thread.time;
        const Command& command = thread.script->commands[thread.command++];
        __builtin_prefetch(&command + kStepsAhead);
        for (const std::optional<BarrierKind> kind : {flush_of(command), barrier_of(command)}) {
            if (kind) {
                ++thread.unfinished[barrier_slot(*kind, command.noc, command.transaction_id)].count;
                ++thread.unfinished[barrier_slot(*kind, command.noc, kAnyTransaction)].count;
            }
        }
        ++thread.queued_commands;
        noc_.issue(index, thread.core, command);
        return true;
    }

    bool pass_barrier(Runner& thread, const Step& step) {
        const Unfinished& transfers = thread.unfinished[step.target];
        if (transfers.count > 0) {
            thread.waits_for_noc = true;
            return false;
        }
        const bool is_read = barrier_kind(step.target) == BarrierKind::Reads;
        stall_until(thread, step, transfers.last_done + chip::kPollCycles,
                    is_read ? StallCause::Reads : StallCause::Writes);
        thread.issue_time = thread.time;
        return true;
    }

    void raise_at(Cycle when, Raise raise) { events_.schedule(when, {Wakeup::Kind::Counter, raises_.add(raise)}); }

    void raise(Raise raise) {
        Counter& raised = counters_[raise.counter];
        raised.value += raise.amount;
        for (std::uint32_t waiting = std::exchange(raised.first_waiting, kNone); waiting != kNone;
             waiting = threads_[waiting].next_waiting) {
            events_.schedule(events_.now(), {Wakeup::Kind::Thread, waiting});
        }
    }

    void stall_until(Runner& thread, const Step& step, Cycle end, StallCause cause) const {
        if (end > thread.time) {
            ThreadTiming::Stalled& stalled = thread.timing->stalls[step.pc];
            stalled = {stalled.cycles + end - thread.time, cause};
            note(thread, {thread.time, end, step.pc, static_cast<std::uint32_t>(cause), Span::Kind::Stall});
            thread.time = end;
        }
    }

    void note(Runner& thread, const Interval& interval) const {
        std::vector<Interval>& timeline = thread.timing->timeline;
        if (timeline.size() >= timeline_limit_) {
            return;
        }
        if (!timeline.empty() && timeline.back().end == interval.start && timeline.back().kind == interval.kind &&
            timeline.back().detail == interval.detail && timeline.back().pc == interval.pc) {
            timeline.back().end = interval.end;
        } else {
            timeline.push_back(interval);
        }
    }

    void sent(std::uint32_t index, const Command& command, Cycle when) override {
        --threads_[index].queued_commands;
        finish(index, flush_of(command), command, when);
    }

    void completed(std::uint32_t index, const Command& command, Cycle when) override {
        finish(index, barrier_of(command), command, when);
    }

    void finish(std::uint32_t index, std::optional<BarrierKind> kind, const Command& command, Cycle when) {
        Runner& thread = threads_[index];
        if (kind) {
            for (const std::uint32_t transaction_id : {std::uint32_t{command.transaction_id}, kAnyTransaction}) {
                Unfinished& transfers = thread.unfinished[barrier_slot(*kind, command.noc, transaction_id)];
                transfers = {std::max(transfers.last_done, when), transfers.count - 1};
            }
        }
        if (std::exchange(thread.waits_for_noc, false)) {
            events_.schedule(events_.now(), {Wakeup::Kind::Thread, index});
        }
    }

    void landed(std::uint32_t core, const Command& command, Cycle when) override {
        const std::vector<std::uint32_t>& words = recording_[core].watched_words;
        for (auto word = std::ranges::lower_bound(words, command.address);
             word != words.end() && *word - command.address < command.bytes; ++word) {
            raise_at(when, {first_counter_[core] + counter::word(word - words.begin())});
        }
    }

    const Recording& recording_;
    std::size_t timeline_limit_;
    EventQueue events_;
    Noc noc_;
    Timing timing_;
    std::vector<Runner> threads_;
    std::vector<Counter> counters_;
    Pool<Raise> raises_;                        ///< that are still to come
    std::vector<std::uint32_t> first_counter_;  ///< by core
    std::vector<Cycle> sfpu_free_at_;           ///< by core
};

}  // namespace

Timing replay(const Board& board, const Recording& recording, std::size_t timeline_limit) {
    return Replay(board, recording, timeline_limit).run();
}

}  // namespace tilefuse::timing
