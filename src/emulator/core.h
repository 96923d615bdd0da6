// One Tensix core: up to three kernels that take turns, and the writes that come in and go out.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/kernel_runner.h"
#include "emulator/noc/outbox.h"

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
};

/// It outlives launches, so that its buffers need not be allocated again. One thread uses it at a time.
class alignas(64) Core {
public:
    Core(Hardware& hardware, std::uint32_t index) : hardware_(hardware), index_(index) {}

    /// Forgets the last launch. The kernels are loaded in the core's first round.
    void reset(const LaunchSetup& launch);

    /// Lands the writes that have arrived, then runs the kernels until none can go on. A kernel's fault is kept.
    void run_round(std::uint64_t round, std::uint64_t quantum);
    /// Whether another round would do anything, even if no write arrives.
    bool is_ready() const { return is_ready_; }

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

private:
    struct Arrival {
        const noc::Command* command;
        const noc::Outbox* outbox;
    };

    void load();
    void take_turns();

    Hardware& hardware_;
    std::uint32_t index_;
    std::unique_ptr<ComputeEngine> engine_;
    /// Receivers still read the last round's while this round's fills.
    std::array<noc::Outbox, 2> outboxes_;
    std::vector<Arrival> inbox_;

    const LaunchSetup* launch_ = nullptr;
    bool is_loaded_ = false;
    bool is_ready_ = false;
    std::unique_ptr<CoreResources> resources_;
    std::array<std::optional<KernelRunner>, kProcessorCount> runners_;
    std::vector<KernelRunner*> kernels_;
    std::optional<Finding> fault_;
};

}  // namespace tilefuse::emulator
