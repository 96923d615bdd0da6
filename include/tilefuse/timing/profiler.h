// Estimates the time that launches would take on a card.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "tilefuse/emulator/observer.h"
#include "tilefuse/timing/profile.h"

namespace tilefuse::timing {

/// Records each launch of the emulator that it is attached to, and replays it through a model of the chip.
///
///     auto profiler = std::make_shared<Profiler>();
///     emulator->attach(profiler);
///     emulator->launch(program, tensors);
///     std::uint64_t cycles = profiler->take().back().cycles;
class Profiler : public emulator::Observer {
public:
    /// A replay takes 32 to 48 bytes for each API call of each thread.
    static constexpr std::size_t kStepLimit = 64'000'000;
    /// The kind of the KernelFault that ends a launch which is past the limit.
    static constexpr std::string_view kTooLong = "too-long-to-profile";

    /// Profiles carry a timeline of work and stalls until `timeline_spans` of them have been made. Later ones have
    /// only their kernels and zones, and with 0 none has any spans. A launch of more than `step_limit` calls fails.
    explicit Profiler(std::size_t timeline_spans = 0, std::size_t step_limit = kStepLimit);
    ~Profiler() override;

    /// The profiles made since the last call, in launch order. A launch that ends in a fault has none.
    /// If the emulator has several threads, launches are replayed while later ones run, and this waits for them.
    std::vector<ProgramProfile> take();

    Interest interest() override { return {.l1_accesses = true}; }
    void launch_started(const emulator::LaunchInfo& launch) override;
    void observe(std::uint32_t core, const emulator::Event& event) override;
    void round_ended() override;
    void launch_ended(const emulator::LaunchInfo& launch, emulator::LaunchOutcome& outcome) override;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tilefuse::timing
