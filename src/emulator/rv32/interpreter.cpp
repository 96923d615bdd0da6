// The hart's inner loop.
#include <bit>
#include <cstring>

#include "emulator/rv32/hart.h"
#include "emulator/rv32/tags.h"

namespace tilefuse::emulator::rv32 {
namespace {

constexpr std::int32_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }
constexpr std::uint32_t high_word(std::int64_t product) { return static_cast<std::uint32_t>(product >> 32); }

// RISC-V defines division by zero and its one overflow, which 64 bits absorb. Unsigned words stay 32 bits wide, as
// some hosts divide those several times faster.
template <class Integer>
constexpr std::uint32_t quotient(Integer left, Integer right) {
    return right == 0 ? ~0U : static_cast<std::uint32_t>(left / right);
}
template <class Integer>
constexpr std::uint32_t remainder(Integer left, Integer right) {
    return static_cast<std::uint32_t>(right == 0 ? left : left % right);
}

/// Extends by sign or by zeros, as T says.
template <class T>
std::uint32_t read(const std::byte* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<std::uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse): lb extends the sign
}

template <class T>
void write(std::byte* bytes, std::uint32_t word) {
    const auto value = static_cast<T>(word);
    std::memcpy(bytes, &value, sizeof value);
}

constexpr bool in_l1(std::uint32_t address) {
    return address - abi::kFirstValidAddress < chip::kL1Bytes - abi::kFirstValidAddress;
}

}  // namespace

template <class Body>
void Hart::report(const Body& body) {
    if (setup_.interest.l1_accesses) {
        setup_.events.set_origin(setup_.processor, pc(), counts_);
        setup_.events.emit(body);
    }
}

template <class T, Hart::Mode Tracing>
[[gnu::always_inline]] inline bool Hart::load(const Instruction& instruction) {
    const std::uint32_t address = registers_[instruction.rs1] + instruction.value;
    std::uint32_t& result = registers_[instruction.rd];
    if (address % sizeof(T) != 0) [[unlikely]] {
        return false;
    }
    if (in_l1(address)) {
        result = read<T>(setup_.l1.word_at(address));
        if constexpr (Tracing == Mode::Tagged) {
            const std::uint32_t tags = bit_tags(setup_.interest.tagger->load_tags(setup_.core, address, sizeof(T)));
            tags_[instruction.rd] =
                static_cast<std::uint32_t>(static_cast<T>(tags));  // NOLINT(bugprone-signed-char-misuse)
        }
        if constexpr (Tracing != Mode::Plain) {
            report(L1Access{address, result, sizeof(T), false});
        }
        return true;
    }
    if (const std::uint32_t offset = address - abi::kLocalRamAddress; offset < setup_.local_ram.size()) [[likely]] {
        result = read<T>(&setup_.local_ram[offset]);
        if constexpr (Tracing == Mode::Tagged) {
            tags_[instruction.rd] = read<T>(&local_tags_[offset]);
            if (tags_[instruction.rd] != 0 && read<T>(&fresh_stack_[offset]) != 0) {
                report(FreshStackLoaded{});
            }
            if (address - abi::kFirmwareAddress < sizeof(abi::Firmware::buffers)) {
                note_buffer_load(address - abi::kFirmwareAddress);
            }
        }
        return true;
    }
    if (address == abi::kClockLowAddress || address == abi::kClockHighAddress) [[unlikely]] {
        result = read_clock(address);
        return true;
    }
    const std::span<const std::byte> constant = readable_from(address);
    if (constant.size() < sizeof(T)) {
        return false;
    }
    result = read<T>(constant.data());
    return true;
}

template <class T, Hart::Mode Tracing>
[[gnu::always_inline]] inline bool Hart::store(const Instruction& instruction) {
    const std::uint32_t address = registers_[instruction.rs1] + instruction.value;
    const std::uint32_t value = static_cast<T>(registers_[instruction.rs2]);
    const std::uint32_t offset = address - abi::kLocalRamAddress;
    const bool to_l1 = in_l1(address);
    if (address % sizeof(T) != 0 || (!to_l1 && offset >= setup_.local_ram.size())) [[unlikely]] {
        return false;
    }
    std::byte* target = to_l1 ? setup_.l1.word_at(address) : &setup_.local_ram[offset];
    const std::uint32_t replaced = read<T>(target);
    changed_bits_ |= replaced ^ value;
    write<T>(target, value);
    if constexpr (Tracing == Mode::Tagged) {
        const std::uint32_t tags = static_cast<T>(tags_[instruction.rs2]);
        if (to_l1) {
            setup_.interest.tagger->store_tags(setup_.core, address, sizeof(T), byte_tags(tags));
        } else {
            write<T>(&local_tags_[offset], tags);
            write<T>(&fresh_stack_[offset], 0);
        }
    }
    if (Tracing != Mode::Plain && to_l1) {
        report(L1Access{address, value, sizeof(T), true, replaced});
    }
    return true;
}

// Each handler ends in its own indirect jump, which the host predicts far better than one shared `switch`.
// Instructions are counted at taken jumps, a run at a time.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-function-cognitive-complexity, readability-function-size)
#define TILEFUSE_DISPATCH()                           \
    if constexpr (Tracing == Mode::Tagged) {          \
        if ((tags_[at->rs1] | tags_[at->rs2]) == 0) { \
            tags_[at->rd] = 0;                        \
        } else {                                      \
            settle();                                 \
            pass_tags(*at);                           \
        }                                             \
    }                                                 \
    goto* kHandlers[static_cast<std::size_t>(at->op)]
#define TILEFUSE_NEXT() \
    ++at;               \
    TILEFUSE_DISPATCH()
#define TILEFUSE_JUMP(index)          \
    count += at - run_start + 1;      \
    run_start = at = code + (index);  \
    if (count >= last) [[unlikely]] { \
        settle();                     \
        return Stop::Budget;          \
    }                                 \
    TILEFUSE_DISPATCH()
#define TILEFUSE_RESULT(name, expression) \
    name:                                 \
    x[at->rd] = (expression);             \
    TILEFUSE_NEXT()
#define TILEFUSE_SLOW_RESULT(name, count_delay, expression) \
    name:                                                   \
    if constexpr (Tracing != Mode::Plain) {                 \
        count_delay();                                      \
    }                                                       \
    x[at->rd] = (expression);                               \
    TILEFUSE_NEXT()
#define TILEFUSE_BRANCH(name, condition) \
    name:                                \
    if (condition) {                     \
        TILEFUSE_JUMP(at->value);        \
    }                                    \
    TILEFUSE_NEXT()
#define TILEFUSE_ACCESS(name, access, type)         \
    name:                                           \
    if constexpr (Tracing != Mode::Plain) {         \
        settle();                                   \
    }                                               \
    if (!access<type, Tracing>(*at)) [[unlikely]] { \
        goto refused;                               \
    }                                               \
    if constexpr (Tracing != Mode::Plain) {         \
        count_interlock();                          \
    }                                               \
    TILEFUSE_NEXT()
#define TILEFUSE_STACK(name, expression)                                                   \
    name:                                                                                  \
    if constexpr (Tracing == Mode::Tagged) {                                               \
        tag_new_frame(expression);                                                         \
    }                                                                                      \
    x[kStackPointer] = (expression);                                                       \
    if (x[kStackPointer] - setup_.stack_bottom > setup_.stack_top - setup_.stack_bottom) { \
        goto refused;                                                                      \
    }                                                                                      \
    TILEFUSE_NEXT()

template <Hart::Mode Tracing>
Hart::Stop Hart::interpret(std::uint32_t budget) {
    // In the order of Op.
    // clang-format off
    static const std::array<void*, static_cast<std::size_t>(Op::Illegal) + 1> kHandlers{
        &&constant,
        &&jal, &&jalr, &&beq, &&bne, &&blt, &&bge, &&bltu, &&bgeu,
        &&lb, &&lh, &&lw, &&lbu, &&lhu, &&sb, &&sh, &&sw,
        &&addi, &&slti, &&sltiu, &&xori, &&ori, &&andi, &&slli, &&srli, &&srai,
        &&add, &&sub, &&sll, &&slt, &&sltu, &&bit_xor, &&srl, &&sra, &&bit_or, &&bit_and,
        &&mul, &&mulh, &&mulhsu, &&mulhu, &&div, &&divu, &&rem, &&remu,
        &&addi_stack, &&add_stack, &&sub_stack,
        &&fence, &&trap, &&refused, &&refused,
    };
    // clang-format on
    Registers& x = registers_;
    const Instruction* const code = setup_.code.data();
    const Instruction* at = next_;
    const Instruction* run_start = at;
    std::uint64_t count = counts_.all;
    const std::uint64_t last = count + budget;
    std::uint32_t target = 0;
    const auto settle = [&]() __attribute__((always_inline)) {
        next_ = at;
        counts_.all = count + (at - run_start);
    };
    const auto left = [&]() __attribute__((always_inline)) { return x[at->rs1]; };
    const auto right = [&]() __attribute__((always_inline)) { return x[at->rs2]; };
    const auto count_interlock = [&]() __attribute__((always_inline)) {
        counts_.pipeline.interlocks += at[1].rs1 == at->rd || at[1].rs2 == at->rd ? 1 : 0;
    };
    const auto count_division = [&]() __attribute__((always_inline)) {
        ++counts_.pipeline.divisions;
        counts_.pipeline.dividend_bits += std::bit_width(left());
    };

    TILEFUSE_DISPATCH();

    TILEFUSE_RESULT(constant, at->value);
    TILEFUSE_RESULT(addi, left() + at->value);
    TILEFUSE_RESULT(slti, as_signed(left()) < as_signed(at->value) ? 1 : 0);
    TILEFUSE_RESULT(sltiu, left() < at->value ? 1 : 0);
    TILEFUSE_RESULT(xori, left() ^ at->value);
    TILEFUSE_RESULT(ori, left() | at->value);
    TILEFUSE_RESULT(andi, left() & at->value);
    TILEFUSE_RESULT(slli, left() << at->value % 32);
    TILEFUSE_RESULT(srli, left() >> at->value % 32);
    TILEFUSE_RESULT(srai, as_signed(left()) >> at->value % 32);
    TILEFUSE_RESULT(add, left() + right());
    TILEFUSE_RESULT(sub, left() - right());
    TILEFUSE_RESULT(sll, left() << right() % 32);
    TILEFUSE_RESULT(slt, as_signed(left()) < as_signed(right()) ? 1 : 0);
    TILEFUSE_RESULT(sltu, left() < right() ? 1 : 0);
    TILEFUSE_RESULT(bit_xor, left() ^ right());
    TILEFUSE_RESULT(srl, left() >> right() % 32);
    TILEFUSE_RESULT(sra, as_signed(left()) >> right() % 32);
    TILEFUSE_RESULT(bit_or, left() | right());
    TILEFUSE_RESULT(bit_and, left() & right());

    TILEFUSE_SLOW_RESULT(mul, count_interlock, left() * right());
    TILEFUSE_SLOW_RESULT(mulh, count_interlock, high_word(std::int64_t{as_signed(left())} * as_signed(right())));
    TILEFUSE_SLOW_RESULT(mulhsu, count_interlock, high_word(as_signed(left()) * std::int64_t{right()}));
    TILEFUSE_SLOW_RESULT(mulhu, count_interlock, std::uint64_t{left()} * right() >> 32);
    TILEFUSE_SLOW_RESULT(div, count_division, quotient<std::int64_t>(as_signed(left()), as_signed(right())));
    TILEFUSE_SLOW_RESULT(divu, count_division, quotient(left(), right()));
    TILEFUSE_SLOW_RESULT(rem, count_division, remainder<std::int64_t>(as_signed(left()), as_signed(right())));
    TILEFUSE_SLOW_RESULT(remu, count_division, remainder(left(), right()));

    TILEFUSE_BRANCH(beq, left() == right());
    TILEFUSE_BRANCH(bne, left() != right());
    TILEFUSE_BRANCH(blt, as_signed(left()) < as_signed(right()));
    TILEFUSE_BRANCH(bge, as_signed(left()) >= as_signed(right()));
    TILEFUSE_BRANCH(bltu, left() < right());
    TILEFUSE_BRANCH(bgeu, left() >= right());

    TILEFUSE_ACCESS(lb, load, std::int8_t);
    TILEFUSE_ACCESS(lh, load, std::int16_t);
    TILEFUSE_ACCESS(lw, load, std::uint32_t);
    TILEFUSE_ACCESS(lbu, load, std::uint8_t);
    TILEFUSE_ACCESS(lhu, load, std::uint16_t);
    TILEFUSE_ACCESS(sb, store, std::uint8_t);
    TILEFUSE_ACCESS(sh, store, std::uint16_t);
    TILEFUSE_ACCESS(sw, store, std::uint32_t);

    TILEFUSE_STACK(addi_stack, left() + at->value);
    TILEFUSE_STACK(add_stack, left() + right());
    TILEFUSE_STACK(sub_stack, left() - right());

jal:
    x[at->rd] = address_of(at + 1);
    target = at->value;
    TILEFUSE_JUMP(target);
jalr:
    target = ((left() + at->value) & ~1U) - abi::kCodeAddress;
    if (target % kInstructionBytes != 0 || target / kInstructionBytes >= setup_.code.size()) {
        goto refused;
    }
    x[at->rd] = address_of(at + 1);
    TILEFUSE_JUMP(target / kInstructionBytes);
fence:
    settle();
    report(Fence{});
    return Stop::Fence;
trap:
    settle();
    return Stop::Trap;
refused:
    settle();
    refuse();
}
// NOLINTEND(bugprone-macro-parentheses, readability-function-cognitive-complexity, readability-function-size)

template Hart::Stop Hart::interpret<Hart::Mode::Plain>(std::uint32_t);
template Hart::Stop Hart::interpret<Hart::Mode::Traced>(std::uint32_t);
template Hart::Stop Hart::interpret<Hart::Mode::Tagged>(std::uint32_t);

}  // namespace tilefuse::emulator::rv32
