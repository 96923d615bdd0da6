// The NoC's command buffers, on which every transfer of the API is built.
//
// On the chip a transfer is a few register writes and a trigger, and the registers keep their values. So a stateful
// call uses what the last command of any kind left there, and a transaction id marks every later transfer until it is
// changed. These functions keep the same registers.
#pragma once

#include <cstdint>

#include "abi/trap_call.h"
#include "internal/dataflow/dataflow_api_common.h"

namespace tilefuse::noc {

using abi::Barrier;
using abi::Trap;
using abi::Word;
namespace flag = abi::noc_flag;

inline constexpr Word kWordBytes = 4;
inline constexpr Word kAllBytes = 0xF;
inline constexpr Word kCommandBuffers = 4;

struct Command {
    Word remote_high;  // the upper half of the other side's NoC address
    Word remote_low;
    Word bytes;
    Word flags;
    Word transaction;  // in its place among the flags
    Word value;
    Word byte_enables;
    Word unused;  // makes the size a power of two
};
static_assert(NUM_NOCS * kCommandBuffers * sizeof(Command) <= sizeof(abi::Firmware::scratch));

TILEFUSE_API Command& command(Word noc, Word buffer) {
    return reinterpret_cast<Command*>(abi::firmware().scratch)[noc * kCommandBuffers + buffer];
}

constexpr Word low(std::uint64_t address) { return static_cast<Word>(address); }
constexpr Word high(std::uint64_t address) { return static_cast<Word>(address >> 32); }

constexpr Word when(bool condition, Word flags) { return condition ? flags : 0; }
constexpr Word counted_if(bool counts) { return when(!counts, flag::kUncounted); }
constexpr Word on_noc(Word noc) { return noc & flag::kNoc1; }
constexpr Word on_channel(Word channel) { return (channel & 0xF) << flag::kChannelShift; }
constexpr Word in_transaction(Word id) { return (id & NOC_MAX_TRANSACTION_ID) << flag::kTransactionShift; }
constexpr Word one_packet_if_at_most(Word bytes) { return when(bytes <= NOC_MAX_BURST_SIZE, flag::kOnePacket); }
constexpr Word multicast(Word channel, bool linked) {
    return flag::kMulticast | on_channel(channel) | when(linked, flag::kLinked);
}

TILEFUSE_API void change_counter(abi::CounterAction action, Word noc, Word slot = 0, Word value = 0) {
    abi::trap<Trap::NocCounter>(static_cast<Word>(action), on_noc(noc), slot, value);
}

TILEFUSE_API void add_to_count(Barrier barrier, Word noc, Word more) {
    change_counter(abi::CounterAction::Add, noc, static_cast<Word>(barrier), more);
}

TILEFUSE_API void set_transaction(Word noc, Word buffer, Word id) {
    command(noc, buffer).transaction = in_transaction(id);
    if (buffer != read_cmd_buf) {
        change_counter(abi::CounterAction::MarkWrites, noc, buffer, id & NOC_MAX_TRANSACTION_ID);
    }
}

/// Points a command buffer at a core or bank. `flags` hold for its stateful transfers.
TILEFUSE_API Command& aim(Word noc, Word buffer, std::uint64_t remote, Word flags) {
    Command& state = command(noc, buffer);
    state.remote_high = high(remote);
    state.flags = flags;
    return state;
}

TILEFUSE_API void read(Word noc, std::uint64_t source, Word destination, Word bytes, Word flags) {
    Command& state = command(noc, read_cmd_buf);
    state.remote_high = high(source);
    state.bytes = bytes;
    abi::trap<Trap::NocRead>(low(source), high(source), destination, bytes, on_noc(noc) | flags | state.transaction);
}

TILEFUSE_API void write(Word noc, Word buffer, Word source, std::uint64_t destination, Word bytes, Word flags,
                        Word receivers = 1) {
    Command& state = aim(noc, buffer, destination, flags & ~(flag::kOnePacket | flag::kUncounted));
    state.bytes = bytes;
    abi::trap<Trap::NocWrite>(low(destination), high(destination), source, bytes,
                              on_noc(noc) | flags | state.transaction, receivers);
}

/// A read or write of the programmed length, from or to the programmed core or bank.
template <Trap Kind>
TILEFUSE_API void trigger(Word noc, Word buffer, Word remote_low, Word local, Word flags) {
    const Command& state = command(noc, buffer);
    abi::trap<Kind>(remote_low, state.remote_high, local, state.bytes,
                    on_noc(noc) | flag::kStateful | flags | state.flags | state.transaction, 1);
}

/// Metalium never posts an atomic on Blackhole, whatever the caller asks for.
TILEFUSE_API void add(Word noc, std::uint64_t destination, Word addend, Word flags, Word receivers = 1) {
    abi::trap<Trap::NocAtomicAdd>(low(destination), high(destination), addend, 0, on_noc(noc) | flags, receivers);
}

TILEFUSE_API void wait(Barrier barrier, Word noc, Word flags = 0) {
    abi::trap<Trap::NocBarrier>(static_cast<Word>(barrier), on_noc(noc) | flags);
}

TILEFUSE_API bool poll(Barrier barrier, Word noc, Word flags = 0) {
    return abi::trap<Trap::NocPoll>(static_cast<Word>(barrier), on_noc(noc) | flags) != 0;
}

constexpr Word only_transaction(Word id) { return flag::kByTransaction | in_transaction(id); }

}  // namespace tilefuse::noc
