// RV32IM instructions, decoded once into records that the interpreter can run without looking at bits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tilefuse::emulator::rv32 {

// clang-format off
enum class Op : std::uint8_t {
    Constant,  // lui and auipc
    Jal, Jalr, Beq, Bne, Blt, Bge, Bltu, Bgeu,
    Lb, Lh, Lw, Lbu, Lhu, Sb, Sh, Sw,
    Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai,
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And,
    Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu,
    AddiStack, AddStack, SubStack,  // they write sp, which is then held to the stack's bounds
    Fence, Trap, Ebreak, Illegal,
};
// clang-format on

constexpr bool is_between(Op op, Op first, Op last) { return first <= op && op <= last; }

inline constexpr std::uint8_t kReturnAddress = 1;
inline constexpr std::uint8_t kStackPointer = 2;
inline constexpr std::uint8_t kFirstArgument = 10;
/// Results meant for x0 go to a spare register, so that x0 stays zero with no test.
inline constexpr std::uint8_t kDiscard = 32;
inline constexpr std::uint32_t kInstructionBytes = 4;

struct Instruction {
    Op op = Op::Illegal;
    std::uint8_t rd = 0;
    std::uint8_t rs1 = 0;
    std::uint8_t rs2 = 0;
    /// The immediate; for a branch or jal the index of its target, for a trap its number, for an illegal one its bits.
    std::uint32_t value = 0;
};

/// One record for each word, and an illegal one after them that catches whatever runs off the end.
std::vector<Instruction> decode(std::span<const std::uint32_t> words, std::uint32_t address);

}  // namespace tilefuse::emulator::rv32
