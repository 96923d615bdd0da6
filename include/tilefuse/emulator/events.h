// What kernels do, as data. The emulator executes and reports; observers judge.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "tilefuse/core/tensor_spec.h"
#include "tilefuse/emulator/tile_events.h"

namespace tilefuse::emulator {

/// Who runs a kernel.
enum class Processor : std::uint8_t { Brisc, Ncrisc, Compute };
inline constexpr std::uint32_t kProcessorCount = 3;

std::string_view name_of(Processor processor);

/// A compute kernel runs once, in program order, for all three of its threads. Only one whose source tells the threads
/// apart is compiled and run once for each.
enum class ComputeThread : std::uint8_t { All, Unpack, Math, Pack };

/// Two bits of an instruction's address say whose code it is in.
inline constexpr std::uint32_t kThreadShift = 28;
constexpr ComputeThread thread_at(std::uint32_t pc) { return static_cast<ComputeThread>(pc >> kThreadShift & 3U); }
constexpr std::uint32_t bits_of(ComputeThread thread) { return static_cast<std::uint32_t>(thread) << kThreadShift; }

/// A byte of a DRAM bank or of a core's L1.
struct Place {
    BufferType memory = BufferType::L1;
    std::uint16_t bank = 0;  ///< the DRAM bank, or the core's index (Board::index_of)
    std::uint32_t address = 0;
    bool operator==(const Place&) const = default;
};

enum class TransferKind : std::uint8_t {
    Read,
    Write,
    InlineWrite,  ///< the data is `value`, not bytes of L1
    Atomic,       ///< adds `value` to a word
};

/// One NoC command.
struct Transfer {
    std::uint64_t id = 0;  ///< unique in the launch; rises with each transfer of one processor
    Place source;          ///< the issuing core, address 0, for an inline write or an atomic
    Place destination;     ///< for a multicast, the address on each receiver
    std::uint32_t bytes = 0;
    std::uint32_t value = 0;
    std::uint32_t pc = 0;    ///< of the call that issued it
    std::uint16_t core = 0;  ///< that issued it
    Processor processor = Processor::Brisc;
    TransferKind kind = TransferKind::Read;
    std::uint8_t noc = 0;
    std::uint8_t channel = 0;  ///< virtual channel
    std::uint8_t transaction_id = 0;
    std::uint8_t dram_port = 0;  ///< which of its bank's three endpoints, if it touches DRAM
    bool posted : 1 = false;     ///< never acknowledged
    bool multicast : 1 = false;
    bool linked : 1 = false;    ///< keeps the multicast path reserved for the next transfer
    bool stateful : 1 = false;  ///< triggered from a command that was programmed earlier
    /// An inline write that the API stages through a word of L1, which spares it Blackhole's erratum.
    bool staged : 1 = false;
    bool uncounted : 1 = false;  ///< left out of the processor's own counts, which its barriers compare with the NoC's
};

/// Of a multicast's rectangle, as NoC positions. The first is the one where its NoC enters it.
struct Corners {
    std::uint8_t first_x = 0;
    std::uint8_t first_y = 0;
    std::uint8_t last_x = 0;
    std::uint8_t last_y = 0;

    bool operator==(const Corners&) const = default;
};

struct TransferIssued {
    Transfer transfer;
    std::span<const std::uint16_t> receivers;  ///< core indices, for a multicast; valid until the launch ends
    Corners corners = {};
};

/// The transfer takes its data from its source, or an inline write or atomic leaves.
/// The emulator does so as late as the API allows; the chip may do so at any time from the issue on.
struct TransferSampled {
    Transfer transfer;
};

/// The transfer writes `place`: once for each receiver of a multicast.
struct TransferLanded {
    Transfer transfer;
    Place place;
    std::uint32_t first_word = 0;  ///< what the place holds afterwards: the new value of a semaphore
};

enum class BarrierKind : std::uint8_t {
    Reads,          ///< reads have landed
    Writes,         ///< acknowledged writes have landed
    WritesFlushed,  ///< acknowledged writes have left their sources
    PostedFlushed,  ///< posted writes have left their sources
    Atomics,        ///< acknowledged atomics have landed
};

/// A barrier or flush returned, or a poll for the same condition said yes. It covers this processor's earlier
/// transfers.
struct BarrierPassed {
    static constexpr std::uint8_t kAnyTransaction = 0xFF;
    BarrierKind kind = BarrierKind::Reads;
    std::uint8_t noc = 0;
    std::uint8_t transaction_id = kAnyTransaction;
};

/// A call that changes what barriers compare, and moves no data.
struct CounterEvent {
    enum class Action : std::uint8_t {
        Add,                ///< `value` more in the processor's count for barriers of kind `slot`
        Synchronise,        ///< its counts take the NoC's values
        MarkWrites,         ///< command buffer `slot` gives its writes the transaction id `value` from now on
        ClearTransactions,  ///< the NoC's counts of the ids in the mask `value` go to zero
    };
    Action action = Action::Add;
    std::uint8_t noc = 0;
    std::uint8_t slot = 0;
    std::uint32_t value = 0;
};

enum class BufferAction : std::uint8_t {
    /// The call that asks for room. On a data-movement processor `Reserved` follows at once. In a compute kernel only
    /// the packer waits, so `Reserved` comes before the next pack into the buffer or push of it.
    ReserveCalled,
    Reserved,  ///< there is room for `pages`
    Pushed,
    Waited,  ///< `pages` are there
    Popped,
};

/// A circular-buffer call returned, or a poll for room or pages said yes.
struct BufferEvent {
    BufferAction action = BufferAction::Reserved;
    std::uint8_t index = 0;
    std::uint32_t pages = 0;
    std::uint32_t address = 0;  ///< the write pointer (reserve, push) or read pointer (wait, pop), before it moved
    std::uint32_t bytes = 0;    ///< `pages` times the page size
};

/// A compute thread has come to a push or pop, which does something only on another thread.
struct BufferCallSkipped {
    std::uint8_t index = 0;
    bool is_push = false;
};

/// A poll for room, for pages or for a barrier's condition said no.
struct PollFailed {};

/// A semaphore wait returned. Kernels that poll by hand show up as loads.
struct SemaphorePassed {
    std::uint32_t address = 0;
    std::uint32_t wanted = 0;
    std::uint32_t value = 0;
    bool at_least = false;  ///< otherwise the wait was for equality
};

/// A load or store instruction on L1. Only reported if an observer traces instructions; see Observer::interest.
struct L1Access {
    std::uint32_t address = 0;
    std::uint32_t value = 0;
    std::uint8_t bytes = 0;
    bool is_store = false;
    std::uint32_t replaced = 0;  ///< what a store overwrote
};

/// The kernel takes a pointer into a circular buffer for the first time. Only reported if an observer has a Tagger.
struct BufferAddressed {
    std::uint8_t index = 0;
};

/// A `fence`, which is what `invalidate_l1_cache()` is.
struct Fence {};

/// Tagged bits (see Tagger) decided a branch, formed an address, or were an argument of an API call.
struct TaggedUse {
    enum class Use : std::uint8_t { Branch, Address, Argument };
    Use use = Use::Branch;
};

/// A load of bytes of the stack that their function has not stored to. They are tagged. Only reported with a Tagger.
struct FreshStackLoaded {};

struct ArgumentRead {
    std::uint32_t index = 0;
    std::uint32_t count = 0;  ///< how many the kernel was given; reading past them is not a fault by itself
    bool common = false;
};

/// A profiler zone opens or closes.
struct Zone {
    std::string_view name;  ///< valid as long as the launch's `LaunchInfo::symbols` are
    bool opens = false;
};

/// `kernel_main` returned.
struct KernelEnded {};

using EventBody = std::variant<TransferIssued, TransferSampled, TransferLanded, BarrierPassed, BufferEvent,
                               SemaphorePassed, L1Access, Fence, TaggedUse, ArgumentRead, Zone, KernelEnded, TileEvent,
                               BufferAddressed, PollFailed, CounterEvent, BufferCallSkipped, FreshStackLoaded>;

/// What holds a processor's pipeline up. Counted from the kernel's start, only while L1 accesses are reported; all
/// wrap.
struct PipelineCounts {
    std::uint32_t interlocks = 0;  ///< loads and multiplications whose result the very next instruction needs
    std::uint32_t divisions = 0;
    std::uint32_t dividend_bits = 0;  ///< significant ones, summed over the divisions
};

/// One processor's events come in its program order. TransferSampled and TransferLanded belong to the NoC instead: they
/// name the issuer's processor and pc, and have no instruction count.
struct Event {
    Processor processor = Processor::Brisc;
    std::uint32_t pc = 0;
    std::uint64_t instructions = 0;  ///< that the processor, or `thread_at(pc)`, has run; an API call counts as one
    EventBody body;
    PipelineCounts pipeline;
};

}  // namespace tilefuse::emulator
