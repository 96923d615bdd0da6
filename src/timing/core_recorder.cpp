// The recorder's frame, and the calls that move data. Loads and stores are in record_accesses.cpp, and the compute API
// is in record_tiles.cpp.
#include "timing/core_recorder.h"

#include <algorithm>

#include "tilefuse/core/board_timing.h"

namespace tilefuse::timing {
namespace {

using emulator::BufferAction;
using emulator::Event;
using emulator::Processor;
using emulator::Transfer;
using emulator::TransferKind;

Command command_of(const emulator::TransferIssued& issued, const Board& board) {
    const Transfer& transfer = issued.transfer;
    const bool is_read = transfer.kind == TransferKind::Read;
    const emulator::Place& peer = is_read ? transfer.source : transfer.destination;
    Command command;
    command.bytes = std::max(transfer.bytes, 1U);
    command.peer = static_cast<std::uint8_t>(peer.bank);
    command.channel = transfer.channel;
    command.transaction_id = transfer.transaction_id % kAnyTransaction;
    command.noc = transfer.noc;
    command.dram_port = transfer.dram_port;
    command.is_read = is_read;
    command.is_atomic = transfer.kind == TransferKind::Atomic;
    command.in_dram = peer.memory != BufferType::L1;
    command.address = is_read || command.in_dram ? 0 : transfer.destination.address;
    command.posted = transfer.posted;
    command.multicast = transfer.multicast;
    command.linked = transfer.linked;
    if (transfer.multicast) {
        CoreRange box{board.grid, {0, 0}};
        for (const std::uint32_t receiver : issued.receivers) {
            const CoreCoord core = board.core_at(receiver);
            box = {{std::min(box.start.x, core.x), std::min(box.start.y, core.y)},
                   {std::max(box.end.x, core.x), std::max(box.end.y, core.y)}};
            command.loopback |= receiver == transfer.core;
        }
        const bool has_receivers = !issued.receivers.empty();
        command.peer = static_cast<std::uint8_t>(has_receivers ? board.index_of(box.start) : transfer.core);
        command.last_peer = static_cast<std::uint8_t>(has_receivers ? board.index_of(box.end) : transfer.core);
    }
    return command;
}

std::uint64_t pipeline_stalls(const emulator::PipelineCounts& before, const emulator::PipelineCounts& after) {
    return std::uint64_t{after.interlocks - before.interlocks} +
           std::uint64_t{after.divisions - before.divisions} * (chip::kShortestDivisionCycles - 1) +
           std::uint64_t{after.dividend_bits - before.dividend_bits} *
               (chip::kLongestDivisionCycles - chip::kShortestDivisionCycles) / 32;
}

}  // namespace

CoreRecorder::CoreRecorder(const emulator::LaunchInfo& launch, std::uint32_t core)
    : board_(&launch.board), core_(core) {
    for (const std::uint32_t kernel : launch.kernel_on[core]) {
        running_kernels_ += kernel == emulator::LaunchInfo::kNoKernel ? 0 : 1;
    }
    for (const CbDescriptor& buffer : launch.program.cbs) {
        if (contains(buffer.core_ranges, board_->core_at(core))) {
            for (const CbFormatDescriptor& format : buffer.format_descriptors) {
                buffers_.at(format.buffer_index).capacity = buffer.total_size / format.page_size;
            }
        }
    }
    if (const std::uint32_t kernel = launch.kernel_on[core][static_cast<std::size_t>(Processor::Compute)];
        kernel != emulator::LaunchInfo::kNoKernel) {
        dest_sections_ = std::get<ComputeConfig>(launch.program.kernels[kernel].config).dst_full_sync_en ? 1 : 2;
    }
}

void CoreRecorder::observe(const Event& event, std::span<CoreRecorder> cores) {
    if (const auto* landed = std::get_if<emulator::TransferLanded>(&event.body)) {
        if (landed->transfer.kind != TransferKind::Read && landed->place.memory == BufferType::L1) {
            words_.landed(landed->place.address, std::max(landed->transfer.bytes, 1U), landed->first_word);
        }
        return;
    }
    Runner& runner = runner_of(event.processor);
    if (const auto* sampled = std::get_if<emulator::TransferSampled>(&event.body)) {
        // Another core's L1 is sampled only while no kernel runs, so its log stands still.
        const Transfer& transfer = sampled->transfer;
        if (transfer.kind == TransferKind::Read && transfer.source.memory == BufferType::L1) {
            runner.fetch = transfer;
            runner.fetch_writes_before = cores[transfer.source.bank].words_.size();
        }
        return;
    }
    run_up_to(event);
    std::visit([&](const auto& body) { on(event, body); }, event.body);
}

std::size_t CoreRecorder::step_count() const {
    std::size_t steps = 0;
    for (const ThreadRecorder& recorder : threads_) {
        steps += recorder.mark().step;
    }
    return steps;
}

Recording CoreRecorder::finish(std::span<CoreRecorder> cores) {
    Recording recording(cores.size());
    for (CoreRecorder& core : cores) {
        for (std::size_t thread = 0; thread < kThreadCount; ++thread) {
            recording[core.core_].threads[thread] = std::move(core.threads_[thread].recording);
            recording[core.core_].threads[thread].steps = core.threads_[thread].steps.take();
        }
        recording[core.core_].work = core.work_;
        recording[core.core_].guessed_routines = core.guessed_routines_;
        recording[core.core_].noc_bytes = core.noc_bytes_;
        for (const auto& [holder, wait] : core.remote_waits_) {
            cores[holder].words_.add(wait);
        }
    }
    for (const CoreRecorder& core : cores) {
        core.words_.resolve_waits(recording, core.core_);
    }
    for (const CoreRecorder& core : cores) {
        core.words_.insert_stores(recording[core.core_]);
    }
    return recording;
}

std::span<ThreadRecorder> CoreRecorder::threads_of(Processor processor) {
    return {&thread(input_thread(processor)), &thread(output_thread(processor)) + 1};
}

void CoreRecorder::run_up_to(const Event& event) {
    Runner& runner = runner_of(event.processor);
    const auto own = static_cast<std::size_t>(emulator::thread_at(event.pc));
    const Counts before = std::exchange(runner.counts[own], {event.instructions, event.pipeline});
    const std::uint64_t cycles =
        event.instructions - before.instructions + pipeline_stalls(before.pipeline, event.pipeline);
    if (emulator::thread_at(event.pc) == emulator::ComputeThread::All) {
        spend(event.processor, cycles);
    } else {
        runner.cycles += cycles;
        threads_of(event.processor)[own - 1].spend(cycles);
    }
}

// Each thread of a compute kernel runs the same loops.
void CoreRecorder::spend(Processor processor, std::uint64_t cycles) {
    runner_of(processor).cycles += cycles;
    for (ThreadRecorder& spender : threads_of(processor)) {
        spender.spend(cycles);
    }
}

void CoreRecorder::on(const Event& event, const emulator::TransferIssued& issued) {
    const Command command = command_of(issued, *board_);
    ThreadRecorder& issuer = thread(input_thread(event.processor));
    const std::uint32_t packets = ceil_div(command.bytes, chip::kNocPacketBytes);
    issuer.spend(std::uint64_t{packets} * (issued.transfer.stateful ? chip::kTriggerCycles : chip::kCommandCycles));
    issuer.add({.pc = event.pc, .action = Step::Action::Transfer});
    issuer.recording.commands.push_back(command);

    ++work_.transfers;
    noc_bytes_ += issued.transfer.bytes;
    if (command.in_dram) {
        (command.is_read ? work_.dram_read_bytes : work_.dram_write_bytes) += issued.transfer.bytes;
    }
}

void CoreRecorder::on(const Event& event, const emulator::BarrierPassed& barrier) {
    end_failed_polls(event);
    thread(input_thread(event.processor))
        .add({.issue_cycles = chip::kBarrierCycles,
              .pc = event.pc,
              .target = barrier_slot(barrier.kind, barrier.noc, barrier.transaction_id),
              .action = Step::Action::Barrier});
}

// A kernel may move a buffer's pointers by hand, so no wait asks for more than had happened when it passed.
void CoreRecorder::on(const Event& event, const emulator::BufferEvent& buffer_event) {
    end_failed_polls(event);
    Buffer& buffer = buffers_[buffer_event.index];
    const std::uint32_t pages = buffer_event.pages;
    const std::uint16_t pushed = counter::pushed(buffer_event.index);
    const std::uint16_t popped = counter::popped(buffer_event.index);
    ThreadRecorder& consumer = thread(input_thread(event.processor));
    ThreadRecorder& producer = thread(output_thread(event.processor));
    const bool computes = event.processor == Processor::Compute;
    const std::uint32_t check_cycles = computes ? chip::kComputeBufferCycles : chip::kBufferCheckCycles;
    const std::uint32_t move_cycles = computes ? chip::kComputeBufferCycles : chip::kBufferMoveCycles;
    const auto delay = static_cast<std::uint8_t>(computes ? chip::kDrainCycles : 0);
    switch (buffer_event.action) {
        case BufferAction::ReserveCalled:
            break;
        case BufferAction::Reserved: {
            const std::uint32_t needed = std::max(buffer.pushed + pages, buffer.capacity) - buffer.capacity;
            producer.add({.issue_cycles = check_cycles,
                          .pc = event.pc,
                          .target = std::min(needed, buffer.popped),
                          .awaits = popped});
            break;
        }
        case BufferAction::Pushed:
            buffer.pushed += pages;
            producer.add({.issue_cycles = move_cycles, .amount = pages, .raises = pushed, .raise_delay = delay});
            break;
        case BufferAction::Waited:
            consumer.add({.issue_cycles = check_cycles,
                          .pc = event.pc,
                          .target = std::min(buffer.popped + pages, buffer.pushed),
                          .awaits = pushed});
            break;
        case BufferAction::Popped:
            buffer.popped += pages;
            consumer.add({.issue_cycles = move_cycles, .amount = pages, .raises = popped});
            break;
    }
}

void CoreRecorder::on(const Event& event, const emulator::SemaphorePassed& semaphore) {
    const Thread waiter = input_thread(event.processor);
    words_.has_news(waiter, semaphore.address);
    thread(waiter).spend(chip::kSemaphoreCheckCycles);
    wait_for_word(event, semaphore.address, semaphore.at_least ? std::optional(semaphore.wanted) : std::nullopt);
}

void CoreRecorder::on(const Event& event, const emulator::Zone& zone) {
    for (ThreadRecorder& recorder : threads_of(event.processor)) {
        std::vector<std::string_view>& names = recorder.recording.zones;
        const auto name = static_cast<std::uint32_t>(std::ranges::find(names, zone.name) - names.begin());
        if (name == names.size()) {
            names.push_back(zone.name);
        }
        recorder.add(
            {.pc = event.pc, .target = name, .action = zone.opens ? Step::Action::OpenZone : Step::Action::CloseZone});
    }
}

void CoreRecorder::on(const Event& event, const emulator::KernelEnded& /*ended*/) {
    --running_kernels_;
    for (ThreadRecorder& recorder : threads_of(event.processor)) {
        recorder.add({.pc = event.pc});
    }
}

}  // namespace tilefuse::timing
