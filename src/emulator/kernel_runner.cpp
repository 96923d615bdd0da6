// Loading a kernel, and running it in turns.
#include "emulator/kernel_runner.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace tilefuse::emulator {
namespace {

std::uint32_t place_arguments(L1& l1, std::uint32_t address, std::span<const std::uint32_t> values) {
    const auto bytes = static_cast<std::uint32_t>(values.size_bytes());
    std::copy_n(std::as_bytes(values).data(), bytes, l1.overwrite(address, bytes));
    return address;
}

}  // namespace

KernelRunner::KernelRunner(CoreResources& core, Processor processor, ComputeThread thread,
                           noc::Interface::Queues& queues)
    : core_(core),
      processor_(processor),
      thread_(thread),
      kernel_(core.launch.info.kernel_on[core.index][static_cast<std::size_t>(processor)]),
      firmware_(load_kernel()),
      hart_(hart_setup()),
      buffers_(core.buffers, firmware_, processor, core.events),
      noc_(core.memory, core.decoder, core.events, queues, core.index, processor),
      printer_(core.printed, core.launch.info.board.core_at(core.index), processor) {}

abi::Firmware& KernelRunner::load_kernel() {
    const KernelImage& image = core_.launch.images[kernel_]->image(thread_);
    const KernelDescriptor& kernel = core_.launch.info.program.kernels[kernel_];
    const std::span<std::byte> ram = core_.memory.local_ram(core_.index, hart_of(processor_, thread_));
    std::ranges::fill(ram.first(image.globals_bytes()), std::byte{0});
    std::copy_n(image.data().data(), image.data().size(), ram.data());

    abi::Firmware& firmware =
        *new (&ram[abi::kFirmwareAddress - abi::kLocalRamAddress]) abi::Firmware(core_.board_firmware);
    L1& l1 = core_.l1;
    const auto slot = static_cast<std::uint32_t>(processor_);
    firmware.arguments_address = place_arguments(l1, LaunchInfo::arguments_address(processor_, false),
                                                 core_.launch.info.arguments[core_.index][slot]);
    firmware.common_arguments_address =
        place_arguments(l1, LaunchInfo::arguments_address(processor_, true), kernel.common_runtime_args);

    const CoreCoord logical = core_.launch.info.board.core_at(core_.index);
    CoreCoord corner = logical;
    for (const CoreRange& range : kernel.core_ranges) {
        corner = {std::min(corner.x, range.start.x), std::min(corner.y, range.start.y)};
    }
    firmware.noc_x = static_cast<std::uint8_t>(Board::noc_position(logical).x);
    firmware.noc_y = static_cast<std::uint8_t>(Board::noc_position(logical).y);
    firmware.logical_x = static_cast<std::uint8_t>(logical.x);
    firmware.logical_y = static_cast<std::uint8_t>(logical.y);
    firmware.relative_x = static_cast<std::uint8_t>(logical.x - corner.x);
    firmware.relative_y = static_cast<std::uint8_t>(logical.y - corner.y);
    return firmware;
}

rv32::HartSetup KernelRunner::hart_setup() const {
    const KernelImage& image = core_.launch.images[kernel_]->image(thread_);
    const auto [stack_bottom, stack_top] = core_.launch.stack_of(kernel_);
    return {.code = image.code(),
            .constants = image.text(),
            .entry = image.entry(),
            .l1 = core_.l1,
            .local_ram = core_.memory.local_ram(core_.index, hart_of(processor_, thread_)),
            .stack_bottom = stack_bottom,
            .stack_top = stack_top,
            .core = core_.index,
            .processor = processor_,
            .thread = thread_,
            .events = core_.events,
            .interest = core_.launch.interest};
}

void KernelRunner::start_round(noc::Outbox& outbox, std::uint64_t quantum) {
    noc_.start_round(outbox);
    awaits_next_round_ = false;
    awaits_noc_ = false;
    work_limit_ = work() + quantum;
}

bool KernelRunner::run() {
    if (state_ == State::Ended || awaits_next_round_) {
        return false;
    }
    state_ = State::Ready;
    bool changed = false;
    while (work() < work_limit_ && state_ == State::Ready) {
        const rv32::Hart::Stop stop = hart_.run(spin_.stride());
        const Service service = stop == rv32::Hart::Stop::Trap ? serve(hart_.trap_number()) : Service::Harmless;
        const bool had_effect = hart_.take_changes() || service == Service::Done;
        changed |= had_effect;
        if (service == Service::NextRound) {
            break;
        }
        if (service == Service::Stuck || service == Service::Announced) {
            state_ = State::Stuck;
            return changed || service == Service::Announced;
        }
        if (had_effect) {
            spin_.reset();
        } else if (spin_.repeats(hart_)) {
            obstacle_ = {.pc = hart_.pc()};
            state_ = State::Stuck;
        }
        if (stop != rv32::Hart::Stop::Budget) {
            hart_.step_over();
        }
    }
    if (state_ == State::Stuck && awaits_noc_) {
        state_ = State::Ready;
    }
    awaits_next_round_ = state_ == State::Ready;
    return changed;
}

bool KernelRunner::end_round() {
    noc_.send_writes();
    // A kernel that waits for a circular buffer cannot be watching for a read's data, so its reads stay in flight.
    const bool at_buffer = state_ == State::Stuck && (obstacle_.cause == StuckKernel::Cause::BufferPages ||
                                                      obstacle_.cause == StuckKernel::Cause::BufferRoom);
    return !at_buffer && noc_.release_reads();
}

StuckKernel KernelRunner::obstacle() const {
    StuckKernel stuck = obstacle_;
    stuck.core = core_.index;
    stuck.processor = processor_;
    return stuck;
}

Location KernelRunner::location() const {
    const LaunchInfo& info = core_.launch.info;
    const Location own = info.locate(core_.index, processor_, hart_.pc());
    // Inside a library function that was not inlined, such as memcpy, the line to show is its caller's.
    const std::uint32_t call = hart_.registers()[rv32::kReturnAddress] - rv32::kInstructionBytes;
    const bool is_code = call - abi::kCodeAddress < core_.launch.images[kernel_]->image(thread_).text().size();
    return own.line != 0 || !is_code ? own : info.locate(core_.index, processor_, call | bits_of(thread_));
}

}  // namespace tilefuse::emulator
