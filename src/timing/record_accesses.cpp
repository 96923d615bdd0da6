// Loads and stores on L1: what they cost, and the waits that hide in them.
//
// A hand-written polling loop turns for as long as the emulator happens to keep it waiting. Those turns are taken back
// once the word changes, and the loop becomes one wait for the write that changed it.
#include <algorithm>

#include "tilefuse/core/board_timing.h"
#include "timing/core_recorder.h"

namespace tilefuse::timing {
namespace {

using emulator::Event;
using emulator::Processor;

/// A longer turn does work of its own, and is charged.
constexpr std::uint64_t kLongestSpinInstructions = 96;
constexpr std::uint32_t kInstructionBytes = 4;
constexpr std::uint32_t kTrapSetupInstructions = 2;
/// A turn of a loop that polls another core: the read of the word, and its barrier.
constexpr std::size_t kRemotePollSteps = 2;

}  // namespace

void CoreRecorder::on(const Event& event, const emulator::L1Access& access) {
    if (access.is_store) {
        charge_store(event, access.address);
        const Thread writer = input_thread(event.processor);
        words_.stored(writer, thread(writer).mark(), access.address, access.value);
    } else {
        charge_load(event);
        watch_load(event, access);
    }
}

// On the chip it is one load. The emulator's trap takes two more instructions to set up.
void CoreRecorder::on(const Event& event, const emulator::ArgumentRead& /*read*/) {
    charge_load(event);
    for (ThreadRecorder& reader : threads_of(event.processor)) {
        reader.refund(kTrapSetupInstructions);
    }
}

// Loads in a run overlap, unless one needs another's result: only the first waits out the latency.
void CoreRecorder::charge_load(const Event& event) {
    Runner& runner = runner_of(event.processor);
    const std::uint64_t distance =
        event.instructions - std::exchange(runner.last_load_instructions, event.instructions);
    const bool was_needed =
        event.pipeline.interlocks != std::exchange(runner.last_load_interlocks, event.pipeline.interlocks);
    const bool overlaps = distance <= chip::kOverlappingLoadDistance && !was_needed;
    spend(event.processor, overlaps ? chip::kL1LoadIntervalCycles - 1 : chip::kL1LoadCycles - chip::kLocalLoadCycles);
}

void CoreRecorder::charge_store(const Event& event, std::uint32_t address) {
    Runner& runner = runner_of(event.processor);
    const std::uint32_t block = address / chip::kL1Alignment;
    if (std::exchange(runner.last_store_block, block) != block) {
        spend(event.processor, std::max(runner.store_port_free_at, runner.cycles) - runner.cycles);
        runner.store_port_free_at = runner.cycles + chip::kL1StoreCycles;
    }
}

void CoreRecorder::watch_load(const Event& event, const emulator::L1Access& load) {
    Runner& runner = runner_of(event.processor);
    const Thread name = input_thread(event.processor);
    Probe& last = runner.probes[event.pc / kInstructionBytes % runner.probes.size()];
    const bool is_next_turn = last.pc == event.pc && last.address == load.address &&
                              event.instructions - last.instructions <= kLongestSpinInstructions;
    const bool is_local_turn = is_next_turn && last.mark.step == thread(name).mark().step;
    const bool has_changed = last.value != load.value;
    const bool has_news = words_.has_news(name, load.address);

    if (is_local_turn &&
        (has_news || (has_changed && runner.spin_start && !words_.was_last_stored_by(name, load.address)))) {
        end_spin(event.processor);
        wait_for_word(event, load.address, std::nullopt);
    } else if (has_news) {
        wait_for_word(event, load.address, std::nullopt);
    } else if (is_next_turn && is_remote_poll(event, last) && has_changed) {
        // Of all the turns, the one that finds the new value stays, and waits until it is there to be found.
        ThreadRecording& recording = thread(name).recording;
        const std::size_t first = runner.spin_start.value_or(last.mark).step;
        StepLog& steps = thread(name).steps;
        const Step barrier = steps.pop();
        const Step read = steps.pop();
        const std::size_t last_turn = steps.size();
        while (steps.size() > first) {
            steps.pop();
        }
        steps.push(read);
        steps.push(barrier);
        const std::size_t dropped = (last_turn - first) / kRemotePollSteps;
        recording.commands.resize(recording.commands.size() - dropped);
        work_.transfers -= dropped;
        noc_bytes_ -= dropped * runner.fetch.bytes;
        remote_waits_.emplace_back(
            runner.fetch.source.bank,
            WordLog::Wait{.address = runner.fetch.source.address + load.address - runner.fetch.destination.address,
                          .writes_before = runner.fetch_writes_before,
                          .core = core_,
                          .thread = name,
                          .step = first});
        runner.spin_start.reset();
    } else if (!has_changed && (is_local_turn || (is_next_turn && is_remote_poll(event, last)))) {
        runner.spin_start = runner.spin_start.value_or(last.mark);
    } else {
        runner.spin_start.reset();
    }
    last = {event.pc, load.address, load.value, event.instructions, thread(name).mark()};
}

// Whether all that has happened since `last` is a read of the probed word from some core's L1, and its barrier.
bool CoreRecorder::is_remote_poll(const Event& event, const Probe& last) {
    const Runner& runner = runner_of(event.processor);
    const ThreadRecording& recording = thread(input_thread(event.processor)).recording;
    const StepLog& steps = thread(input_thread(event.processor)).steps;
    const std::size_t turn = last.mark.step;
    return steps.size() == turn + kRemotePollSteps && steps.action_at(turn) == Step::Action::Transfer &&
           steps.action_at(turn + 1) == Step::Action::Barrier && recording.commands.back().is_read &&
           !recording.commands.back().in_dram && runner.fetch.bytes <= chip::kL1Alignment &&
           last.address - runner.fetch.destination.address < runner.fetch.bytes;
}

void CoreRecorder::on(const Event& event, const emulator::PollFailed& /*poll*/) {
    Runner& runner = runner_of(event.processor);
    const ThreadRecorder::Mark now = thread(input_thread(event.processor)).mark();
    const bool goes_on = runner.spin_start && runner.spin_start->step == now.step &&
                         event.instructions - runner.failed_poll_instructions <= kLongestSpinInstructions;
    runner.spin_start = goes_on ? runner.spin_start : now;
    runner.failed_poll_instructions = event.instructions;
}

void CoreRecorder::end_failed_polls(const Event& event) {
    Runner& runner = runner_of(event.processor);
    if (runner.failed_poll_instructions != 0 &&
        event.instructions - std::exchange(runner.failed_poll_instructions, 0) <= kLongestSpinInstructions) {
        end_spin(event.processor);
    }
}

void CoreRecorder::end_spin(Processor processor) {
    const std::optional<ThreadRecorder::Mark> start = std::exchange(runner_of(processor).spin_start, std::nullopt);
    const ThreadRecorder::Mark now = thread(input_thread(processor)).mark();
    if (start && start->step == now.step) {
        for (ThreadRecorder& spinner : threads_of(processor)) {
            spinner.refund(now.cycles - std::min(now.cycles, start->cycles));
        }
    }
}

void CoreRecorder::wait_for_word(const Event& event, std::uint32_t address, std::optional<std::uint32_t> at_least) {
    const Thread waiter = input_thread(event.processor);
    words_.add({address, at_least, words_.size(), core_, waiter, thread(waiter).mark().step});
    thread(waiter).add({.pc = event.pc});
    runner_of(event.processor).spin_start.reset();
}

}  // namespace tilefuse::timing
