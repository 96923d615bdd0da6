// The RV32IM interpreter: one processor's registers and its view of memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/event_sink.h"
#include "emulator/l1.h"
#include "emulator/rv32/instruction.h"

namespace tilefuse::emulator::rv32 {

struct HartSetup {
    std::span<const Instruction> code;
    std::span<const std::byte> constants;  ///< readable from abi::kCodeAddress on
    std::uint32_t entry = 0;
    L1& l1;
    std::span<std::byte> local_ram;  ///< from abi::kLocalRamAddress on
    std::uint32_t stack_bottom = 0;
    std::uint32_t stack_top = 0;

    std::uint32_t core = 0;
    Processor processor = Processor::Brisc;
    ComputeThread thread = ComputeThread::All;
    EventSink& events;
    Observer::Interest interest;
};

class Hart {
public:
    /// At a trap or a fence the hart stays on that instruction until `step_over`.
    enum class Stop : std::uint8_t { Trap, Fence, Budget };
    using Registers = std::array<std::uint32_t, kDiscard + 1>;

    explicit Hart(const HartSetup& setup);

    /// Runs to a trap or a fence, or to the first taken jump after `budget` instructions. Throws Fault.
    Stop run(std::uint32_t budget) { return (this->*interpret_)(budget); }

    std::uint32_t trap_number() const { return next_->value; }
    std::span<std::uint32_t, 8> arguments() { return std::span(registers_).subspan<kFirstArgument, 8>(); }
    /// Whether any of the first `count` arguments has a tagged bit.
    bool arguments_tagged(std::uint32_t count) const;
    /// The trap's result, in the first argument, is the emulator's own.
    void untag_result() { tags_[kFirstArgument] = 0; }
    void step_over() {
        ++next_;
        ++counts_.all;
    }

    std::uint32_t pc() const { return address_of(next_) | bits_of(setup_.thread); }
    const Registers& registers() const { return registers_; }
    const InstructionCounts& counts() const { return counts_; }
    /// Whether a store has changed memory since the last call.
    bool take_changes() { return std::exchange(changed_bits_, 0) != 0; }

    /// Text in the kernel's memory: `length` bytes, or up to the NUL if that is 0. Throws Fault.
    std::string_view text_at(std::uint32_t address, std::uint32_t length = 0) const;

private:
    enum class Mode : std::uint8_t { Plain, Traced, Tagged };

    template <Mode Tracing>
    Stop interpret(std::uint32_t budget);
    template <class T, Mode Tracing>
    bool load(const Instruction& instruction);
    template <class T, Mode Tracing>
    bool store(const Instruction& instruction);
    template <class Body>
    void report(const Body& body);

    /// Carries tags through an instruction that is about to run, other than a load or store's data.
    void pass_tags(const Instruction& instruction);
    /// The stack pointer is about to go there. What it uncovers has not been written.
    void tag_new_frame(std::uint32_t stack_pointer);

    /// A load `offset` bytes into the firmware's table of circular buffers.
    void note_buffer_load(std::uint32_t offset);
    /// A register of the wall clock, which counts instructions.
    std::uint32_t read_clock(std::uint32_t address);
    /// The bytes from `address` to the end of the memory that it lies in; empty if there is none.
    std::span<const std::byte> readable_from(std::uint32_t address) const;
    std::uint32_t address_of(const Instruction* instruction) const {
        return abi::kCodeAddress + static_cast<std::uint32_t>(instruction - setup_.code.data()) * kInstructionBytes;
    }
    /// Throws the Fault for the instruction at `next_`, which could not run.
    [[noreturn]] void refuse() const;
    [[noreturn]] void refuse_access(std::uint32_t bytes, bool is_store) const;

    Registers registers_{};
    const Instruction* next_;
    InstructionCounts counts_;
    std::uint32_t changed_bits_ = 0;
    HartSetup setup_;
    Stop (Hart::*interpret_)(std::uint32_t);
    Registers tags_{};
    std::vector<std::byte> local_tags_;
    std::vector<std::byte> fresh_stack_;  // like the tags, but only until the next store
    std::uint64_t addressed_buffers_ = 0;
    std::uint64_t clock_ = 0;
};

}  // namespace tilefuse::emulator::rv32
