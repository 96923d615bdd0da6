// Turns one core's events into a recording.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>

#include "tilefuse/emulator/observer.h"
#include "timing/thread_recorder.h"
#include "timing/word_log.h"

namespace tilefuse::timing {

class CoreRecorder {
public:
    CoreRecorder(const emulator::LaunchInfo& launch, std::uint32_t core);

    /// `cores` are all of the launch's recorders, this one among them.
    void observe(const emulator::Event& event, std::span<CoreRecorder> cores);

    /// Joins the cores' recordings, and leaves the recorders empty.
    static Recording finish(std::span<CoreRecorder> cores);

    std::size_t step_count() const;
    bool has_ended() const { return running_kernels_ == 0; }

private:
    /// The last thing that one load or poll instruction found.
    struct Probe {
        std::uint32_t pc = 0;
        std::uint32_t address = 0;
        std::uint32_t value = 0;
        std::uint64_t instructions = 0;
        ThreadRecorder::Mark mark;
    };

    struct Counts {
        std::uint64_t instructions = 0;
        emulator::PipelineCounts pipeline;
    };

    /// A kernel's RISC-V: one processor, or all three of a compute kernel's.
    struct Runner {
        std::array<Counts, 4> counts;  ///< by ComputeThread
        std::uint64_t cycles = 0;
        std::uint64_t last_load_instructions = 0;
        std::uint32_t last_load_interlocks = 0;
        std::uint64_t store_port_free_at = 0;
        std::uint32_t last_store_block = 0;
        std::array<Probe, 8> probes{};
        std::optional<ThreadRecorder::Mark> spin_start;
        std::uint64_t failed_poll_instructions = 0;
        /// Its last read of a core's L1, and the size of that core's WordLog at the time.
        emulator::Transfer fetch;
        std::size_t fetch_writes_before = 0;
    };

    struct Buffer {
        std::uint32_t capacity = 0;  ///< pages
        std::uint32_t pushed = 0;
        std::uint32_t popped = 0;
    };

    void on(const emulator::Event& event, const emulator::TransferIssued& issued);
    void on(const emulator::Event& event, const emulator::BarrierPassed& barrier);
    void on(const emulator::Event& event, const emulator::BufferEvent& buffer_event);
    void on(const emulator::Event& event, const emulator::SemaphorePassed& semaphore);
    void on(const emulator::Event& event, const emulator::L1Access& access);
    void on(const emulator::Event& event, const emulator::ArgumentRead& read);
    void on(const emulator::Event& event, const emulator::PollFailed& poll);
    void on(const emulator::Event& event, const emulator::Zone& zone);
    void on(const emulator::Event& event, const emulator::KernelEnded& ended);
    void on(const emulator::Event& event, const emulator::TileEvent& tile);
    template <class Other>
    void on(const emulator::Event& /*event*/, const Other& /*untimed*/) {}

    /// Spends what has run since the last event of the same processor, or of the same thread if it runs apart.
    void run_up_to(const emulator::Event& event);
    void spend(emulator::Processor processor, std::uint64_t cycles);
    void charge_load(const emulator::Event& event);
    void charge_store(const emulator::Event& event, std::uint32_t address);
    void watch_load(const emulator::Event& event, const emulator::L1Access& load);
    bool is_remote_poll(const emulator::Event& event, const Probe& last);
    void end_spin(emulator::Processor processor);
    void end_failed_polls(const emulator::Event& event);
    void wait_for_word(const emulator::Event& event, std::uint32_t address, std::optional<std::uint32_t> at_least);

    void apply_setting(const emulator::TileEvent& tile);
    void run_sfpu_code(std::uint32_t pc, const emulator::TileEvent& tile);
    void use_matrix_unit(std::uint32_t pc, const emulator::TileEvent& tile);

    Runner& runner_of(emulator::Processor processor) { return runners_[static_cast<std::size_t>(processor)]; }
    ThreadRecorder& thread(Thread name) { return threads_[static_cast<std::size_t>(name)]; }
    std::span<ThreadRecorder> threads_of(emulator::Processor processor);

    const Board* board_;
    std::uint32_t core_;
    std::uint32_t running_kernels_ = 0;
    std::array<Runner, emulator::kProcessorCount> runners_;
    std::array<ThreadRecorder, kThreadCount> threads_;
    std::array<Buffer, chip::kCircularBufferCount> buffers_{};
    WordLog words_;
    std::vector<std::pair<std::uint32_t, WordLog::Wait>> remote_waits_;  ///< with the core that holds the word

    std::uint32_t dest_sections_ = 2;
    std::uint32_t committed_ = 0;
    std::uint32_t released_ = 0;
    std::uint32_t unpacked_ = 0;

    Work work_;
    std::set<std::string_view> guessed_routines_;
    std::uint64_t noc_bytes_ = 0;
};

/// The thread that waits for a processor's inputs, and the one that writes its outputs.
constexpr Thread input_thread(emulator::Processor processor) { return static_cast<Thread>(processor); }
constexpr Thread output_thread(emulator::Processor processor) {
    return processor == emulator::Processor::Compute ? Thread::Pack : static_cast<Thread>(processor);
}

}  // namespace tilefuse::timing
