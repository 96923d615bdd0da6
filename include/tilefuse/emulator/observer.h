// How a checker, a timing model or a report follows the emulator.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tilefuse/core/error.h"
#include "tilefuse/core/program.h"
#include "tilefuse/emulator/events.h"

namespace tilefuse::emulator {

/// Whether a load belongs to a loop that does nothing but wait for its value to change.
enum class Polling : std::uint8_t { No, WithFence, WithoutFence };

/// A compiled kernel's debug information. Safe to use from any thread, and to keep after the launch.
class KernelSymbols {
public:
    KernelSymbols() = default;
    KernelSymbols(const KernelSymbols&) = delete;
    KernelSymbols& operator=(const KernelSymbols&) = delete;
    virtual ~KernelSymbols() = default;

    /// File and line of an instruction, followed by those of the calls that it was inlined through, innermost first.
    /// Frames inside the kernel API's own headers are left out.
    virtual std::vector<Location> frames_at(std::uint32_t pc) const = 0;
    /// From the code, so the answer is the same whether or not the loop ever goes round.
    virtual Polling polling_at(std::uint32_t pc) const = 0;
    virtual std::uint32_t code_bytes() const = 0;
    /// The kernel's own file. A kernel that was given as text has one in the cache.
    virtual const std::string& source_path() const = 0;
};

/// A launch that has passed validation and compiled. References hold until `launch_ended` returns.
struct LaunchInfo {
    static constexpr std::uint32_t kNoKernel = ~0U;

    const Board& board;
    const Program& program;
    std::span<const Tensor> tensors;
    std::vector<std::uint32_t> cb_addresses;                    ///< of each of `program.cbs`
    std::vector<std::shared_ptr<const KernelSymbols>> symbols;  ///< of each of `program.kernels`
    /// By core index and processor: the index into `program.kernels`, or kNoKernel.
    std::vector<std::array<std::uint32_t, kProcessorCount>> kernel_on;
    /// By core index and processor: the kernel's own runtime arguments.
    std::vector<std::array<std::span<const std::uint32_t>, kProcessorCount>> arguments;
    std::uint32_t host_threads = 1;  ///< that the emulator may use

    /// L1 below `board.l1_user_base` holds what the launch set up: semaphores, arguments, and a block of zeros.
    static std::uint32_t semaphore_address(std::uint32_t id);
    static std::uint32_t arguments_address(Processor processor, bool common);
    static constexpr std::uint32_t kArgumentListBytes = round_up(chip::kMaxRuntimeArgs * 4, chip::kL1Alignment);

    /// The kernel's own line for an instruction, with the core and processor filled in.
    Location locate(std::uint32_t core, Processor processor, std::uint32_t pc) const;
};

/// A kernel that had not ended when nothing could move any more.
struct StuckKernel {
    enum class Cause : std::uint8_t {
        BufferPages,  ///< waits for `wanted` pages of circular buffer `target`, which has `found`
        BufferRoom,   ///< waits for room for `wanted` pages, and has room for `found`
        Semaphore,    ///< waits for the word at L1 address `target` to equal `wanted`; it holds `found`
        SemaphoreAtLeast,
        Spin,  ///< in a loop that changes nothing
        // One thread of a compute kernel waits for another.
        FreeDest,
        FilledDest,
        SameCall,  ///< to come to a call that they make together
        Mail,
    };
    std::uint32_t core = 0;
    Processor processor = Processor::Brisc;
    std::uint32_t pc = 0;
    Cause cause = Cause::Spin;
    std::uint32_t target = 0;
    std::uint32_t wanted = 0;
    std::uint32_t found = 0;
};

/// "waits for 2 pages of circular buffer 3, which holds 1"
std::string describe(const StuckKernel& stuck);

/// The cores that are stuck at the same instruction of the same kernel.
struct StuckLine {
    std::size_t first = 0;  ///< the index of the first of them
    std::uint32_t cores = 0;
};

/// The first dozen such lines, which is as many as a finding shows.
std::vector<StuckLine> stuck_lines(const LaunchInfo& launch, std::span<const StuckKernel> stuck);

struct LaunchOutcome {
    /// What ended the launch early. An observer may rewrite it, or set it to fail a launch that ran to its end. The
    /// emulator throws it as a KernelFault once every observer has seen it.
    std::optional<Finding> fault;
    std::vector<StuckKernel> stuck;  ///< if the fault is a deadlock
    bool interrupted = false;        ///< by `Options::poll`
};

/// Keeps one tag for each byte of L1. The interpreter carries tags on through registers and local RAM, bit by bit, and
/// reports a TaggedUse when they matter. Bit i of a mask tags byte i. Called like Observer::observe.
class Tagger {
public:
    virtual std::uint32_t load_tags(std::uint32_t core, std::uint32_t address, std::uint32_t bytes) = 0;
    virtual void store_tags(std::uint32_t core, std::uint32_t address, std::uint32_t bytes, std::uint32_t mask) = 0;
    /// For SFPU code that loads from a slot of DEST, and carries the tags on lane by lane. Null if there are none.
    virtual const ElementBits* dest_tags(std::uint32_t /*core*/, std::uint32_t /*slot*/) { return nullptr; }

protected:
    ~Tagger() = default;
};

/// A launch goes in rounds. In each, all cores run at once on the host's threads, touching only their own L1 and
/// reading DRAM; then, on one thread as far as observers can tell, writes land in DRAM and reads sample other cores'
/// L1. Writes to L1 land at the start of the receiver's next round. Nothing about this order depends on the number of
/// threads.
class Observer {
public:
    struct Interest {
        bool l1_accesses = false;  ///< report L1Access and Fence events
        Tagger* tagger = nullptr;  ///< at most one observer has one
    };

    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// Asked at each launch. If no observer wants `events`, none are made.
    virtual bool wants_events() const { return true; }
    virtual Interest interest() { return {}; }

    virtual void tensor_allocated(const Tensor& /*tensor*/) {}
    /// The host has written all its pages.
    virtual void tensor_written(const Tensor& /*tensor*/) {}
    /// The host is about to read it.
    virtual void tensor_read(const Tensor& /*tensor*/) {}
    virtual void tensor_freed(BufferType /*memory*/, std::uint32_t /*address*/) {}

    /// A program failed validation or did not compile, at its launch or in `precompile`. The finding is then thrown.
    virtual void launch_refused(const Program& /*program*/, const Finding& /*finding*/) {}
    virtual void launch_started(const LaunchInfo& /*launch*/) {}
    /// Called as the event happens: for different cores at the same time, for one core never. `core` is the receiver
    /// for a transfer that lands in L1, and otherwise the core whose kernel acted.
    virtual void observe(std::uint32_t /*core*/, const Event& /*event*/) {}
    /// No core is running.
    virtual void round_ended() {}
    /// Called once in each round, on one of the host's threads while the others run cores: a time for work that is left
    /// from the round before and shares nothing with `observe`.
    virtual void catch_up() {}
    /// Follows every `launch_started`, however the launch ended.
    virtual void launch_ended(const LaunchInfo& /*launch*/, LaunchOutcome& /*outcome*/) {}
};

}  // namespace tilefuse::emulator
