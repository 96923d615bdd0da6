// One Tensix core: up to three kernels that take turns, and the writes that come in and go out.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/kernel_runner.h"
#include "emulator/noc/outbox.h"
#include "emulator/print_selection.h"

namespace tilefuse::emulator {

/// What lasts as long as the device.
struct Hardware {
    explicit Hardware(Options device_options)
        : options(std::move(device_options)),
          memory(options.board),
          endpoints(options.board),
          firmware(board_firmware(options.board)) {}

    Options options;
    Memory memory;
    noc::Endpoints endpoints;
    abi::Firmware firmware;
    PrintSelection print_selection = PrintSelection::from_environment();
};

/// What a core's kernels have done in a launch so far. The scheduler asks every core after every round.
struct Activity {
    std::uint64_t progress = 0;
    std::uint64_t work = 0;
    std::uint64_t busy_kernels = 0;  ///< that can go on
    const KernelRunner* first_busy = nullptr;
    const KernelRunner* hardest = nullptr;  ///< of those that have not ended, the first that has worked most
    std::uint64_t hardest_work = 0;

    /// Adds later kernels.
    void add(const Activity& more);
};

/// It outlives launches, so that its buffers need not be allocated again. One thread uses it at a time.
class alignas(64) Core {
public:
    Core(Hardware& hardware, std::uint32_t index)
        : hardware_(hardware), index_(index), decoder_(hardware.endpoints, hardware.memory, index) {}

    /// Forgets the last launch. The kernels are loaded in the core's first round.
    void reset(const LaunchSetup& launch);

    /// Lands the writes that have arrived, then runs the kernels until none can go on. A kernel's fault is kept.
    void run_round(std::uint64_t round, std::uint64_t quantum);
    /// Whether another round would do anything, even if no write arrives.
    bool is_ready() const { return is_ready_; }

    const Activity& activity() const { return activity_; }
    /// Whether a kernel has asked for another core's L1 in its last round.
    bool has_remote_reads() const { return has_remote_reads_; }
    /// Between rounds: takes the data of those reads.
    void sample_remote_reads();

    const noc::Outbox& outbox(std::uint64_t round) const { return outboxes_[round % outboxes_.size()]; }
    /// Between rounds: a write that lands at the start of the next.
    void receive(const noc::Command& command, const noc::Outbox& from) {
        inbox_.push_back({&command, &from});
        is_ready_ = true;
    }

    /// Those that are loaded.
    std::span<KernelRunner* const> kernels() const { return kernels_; }
    const EventSink& events() const { return resources_->events; }
    std::vector<std::string>& printed() { return resources_->printed; }
    const std::optional<Finding>& fault() const { return fault_; }
    std::vector<BufferState> buffer_states() const {
        return is_loaded_ ? states_of(resources_->buffers) : std::vector<BufferState>();
    }

private:
    struct Arrival {
        const noc::Command* command;
        const noc::Outbox* outbox;
    };

    void load();
    KernelRunner& load_runner(Processor processor, ComputeThread thread = ComputeThread::All);
    void load_compute(std::uint32_t kernel);
    void take_turns();
    void end_round();

    bool is_loaded_ = false;
    bool is_ready_ = false;
    bool has_remote_reads_ = false;
    Activity activity_;
    std::vector<Arrival> inbox_;
    std::vector<KernelRunner*> kernels_;

    Hardware& hardware_;
    std::uint32_t index_;
    const LaunchSetup* launch_ = nullptr;
    std::unique_ptr<ComputeEngine> engine_;
    /// Receivers still read the last round's while this round's fills.
    std::array<noc::Outbox, 2> outboxes_;
    noc::CommandDecoder decoder_;
    std::array<noc::Interface::Queues, kProcessorCount> queues_;
    std::optional<Finding> fault_;
    std::optional<CoreResources> resources_;
    std::array<std::optional<KernelRunner>, kHartCount> runners_;
};

}  // namespace tilefuse::emulator
