// The contract between our kernel headers and the emulator. Compiled on both sides, so it needs nothing but <cstdint>.
//
// An API call is one trap: a custom-0 instruction whose upper 20 bits are a number below. Arguments are in a0 to a7,
// and a result comes back in a0. A NoC address takes two registers, low word first, in Metalium's own encoding.
#pragma once

#include <cstdint>

namespace tilefuse::abi {

inline constexpr std::uint32_t kTrapOpcode = 0x0B;

enum class Trap : std::uint32_t {
    Exit,
    Unsupported,   // (name): the kernel called something that is not emulated
    AssertFailed,  // (text of the condition)
    Print,         // (format string, array of PrintArgument, its length, its printer or 0): see print.h
    ZoneOpen,      // (name)
    ZoneClose,     // (name)
    Argument,      // (index, is common) -> the runtime argument
    Clock,         // () -> instructions run so far

    // Circular buffers: (index, pages). They use and move the pointers in Firmware::buffers.
    BufferReserve,
    BufferPush,
    BufferWait,
    BufferPop,
    BufferHasRoom,   // -> 0 or 1
    BufferHasPages,  // -> 0 or 1

    NocRead,           // (source NoC address, L1 destination, bytes, flags)
    NocWrite,          // (destination NoC address, L1 source, bytes, flags, receivers of a multicast)
    NocInlineWrite,    // (destination NoC address, value, byte enables in bits 0 to 3, flags, receivers)
    NocAtomicAdd,      // (destination NoC address, addend, unused, flags, receivers)
    NocBarrier,        // (Barrier, flags): NoC, and transaction id if kByTransaction
    NocPoll,           // (Barrier, flags) -> 1 if that barrier would not wait
    SemaphoreWait,     // (L1 address, value): until equal
    SemaphoreWaitMin,  // (L1 address, value): until at least

    NocCounter,  // (CounterAction, flags with the NoC, slot, value): see CounterEvent

    // Between the threads of a compute kernel, named as upstream's ThreadId.
    MailboxWrite,  // (receiver, word)
    MailboxRead,   // (sender) -> word

    FirstCompute = 0x100,  // from here on: compute_traps.h
};

enum class Barrier : std::uint32_t { Reads, Writes, WritesFlushed, PostedFlushed, Atomics };

enum class CounterAction : std::uint32_t { Add, Synchronise, MarkWrites, ClearTransactions };

namespace noc_flag {

inline constexpr std::uint32_t kNoc1 = 1U << 0;
inline constexpr std::uint32_t kPosted = 1U << 1;
inline constexpr std::uint32_t kMulticast = 1U << 2;
inline constexpr std::uint32_t kLoopback = 1U << 3;  // the multicast includes its sender
inline constexpr std::uint32_t kLinked = 1U << 4;
inline constexpr std::uint32_t kStateful = 1U << 5;
inline constexpr std::uint32_t kOnePacket = 1U << 6;  // the caller promises at most one packet
inline constexpr std::uint32_t kStaged = 1U << 7;     // an inline write that the API sends through L1
inline constexpr std::uint32_t kByTransaction = 1U << 8;
inline constexpr std::uint32_t kUncounted = 1U << 9;    // the call leaves the processor's own counts alone
inline constexpr std::uint32_t kChannelShift = 12;      // 4 bits
inline constexpr std::uint32_t kTransactionShift = 16;  // 4 bits

}  // namespace noc_flag

}  // namespace tilefuse::abi
