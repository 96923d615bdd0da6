#include <algorithm>
#include <array>

#include "emulator/metalium/abi/traps.h"
#include "emulator/rv32/instruction.h"

namespace tilefuse::emulator::rv32 {
// Named, so that the instructions' short names stay in this file.
namespace decoding {
namespace {

// Major opcodes, from the RISC-V unprivileged specification.
enum Opcode : std::uint8_t {
    Load = 0x03,
    MiscMem = 0x0F,
    OpImm = 0x13,
    Auipc = 0x17,
    Store = 0x23,
    OpReg = 0x33,
    Lui = 0x37,
    Branch = 0x63,
    JumpRegister = 0x67,
    Jump = 0x6F,
};
constexpr std::uint32_t kEbreakWord = 0x00100073;
constexpr std::uint32_t kAlternate = 0x20;  // funct7 of sub and sra
constexpr std::uint32_t kMultiply = 0x01;

using enum Op;
// By funct3.
constexpr std::array kLoads{Lb, Lh, Lw, Illegal, Lbu, Lhu, Illegal, Illegal};
constexpr std::array kStores{Sb, Sh, Sw, Illegal, Illegal, Illegal, Illegal, Illegal};
constexpr std::array kBranches{Beq, Bne, Illegal, Illegal, Blt, Bge, Bltu, Bgeu};
constexpr std::array kImmediates{Addi, Slli, Slti, Sltiu, Xori, Srli, Ori, Andi};
constexpr std::array kRegisters{Add, Sll, Slt, Sltu, Xor, Srl, Or, And};
constexpr std::array kAlternates{Sub, Illegal, Illegal, Illegal, Illegal, Sra, Illegal, Illegal};
constexpr std::array kMultiplies{Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu};

class Word {
public:
    explicit Word(std::uint32_t bits) : bits_(bits) {}

    std::uint32_t field(int high, int low) const { return bits_ >> low & ((2U << (high - low)) - 1); }
    std::uint8_t register_at(int low) const { return static_cast<std::uint8_t>(field(low + 4, low)); }
    std::uint32_t funct3() const { return field(14, 12); }
    std::uint32_t funct7() const { return field(31, 25); }

    std::uint32_t immediate() const { return sign_from(11) | field(30, 20); }
    std::uint32_t store_offset() const { return sign_from(11) | field(30, 25) << 5 | field(11, 7); }
    std::uint32_t branch_offset() const {
        return sign_from(12) | field(7, 7) << 11 | field(30, 25) << 5 | field(11, 8) << 1;
    }
    std::uint32_t jump_offset() const {
        return sign_from(20) | field(19, 12) << 12 | field(20, 20) << 11 | field(30, 21) << 1;
    }
    std::uint32_t upper() const { return field(31, 12) << 12; }

private:
    std::uint32_t sign_from(int bit) const { return field(31, 31) != 0 ? ~0U << bit : 0; }

    std::uint32_t bits_;
};

Op immediate_op(Word word) {
    const Op op = kImmediates[word.funct3()];
    if ((op != Slli && op != Srli) || word.funct7() == 0) {
        return op;
    }
    return op == Srli && word.funct7() == kAlternate ? Srai : Illegal;
}

Op register_op(Word word) {
    switch (word.funct7()) {
        case 0:
            return kRegisters[word.funct3()];
        case kAlternate:
            return kAlternates[word.funct3()];
        case kMultiply:
            return kMultiplies[word.funct3()];
        default:
            return Illegal;
    }
}

Op on_stack_pointer(Op op) {
    switch (op) {
        case Addi:
            return AddiStack;
        case Add:
            return AddStack;
        case Sub:
            return SubStack;
        default:
            return op;
    }
}

Instruction decode_one(std::uint32_t bits, std::uint32_t index, std::uint32_t count, std::uint32_t address) {
    const Word word(bits);
    const std::uint8_t rd = word.register_at(7) == 0 ? kDiscard : word.register_at(7);
    const std::uint8_t rs1 = word.register_at(15);
    const std::uint8_t rs2 = word.register_at(20);
    const auto target = [&](std::uint32_t offset) {
        return offset % kInstructionBytes != 0
                   ? count
                   : std::min((index * kInstructionBytes + offset) / kInstructionBytes, count);
    };
    switch (word.field(6, 0)) {
        case Lui:
            return {Constant, rd, 0, 0, word.upper()};
        case Auipc:
            return {Constant, rd, 0, 0, address + index * kInstructionBytes + word.upper()};
        case Jump:
            return {Jal, rd, 0, 0, target(word.jump_offset())};
        case JumpRegister:
            return {Jalr, rd, rs1, 0, word.immediate()};
        case Branch:
            return {kBranches[word.funct3()], kDiscard, rs1, rs2, target(word.branch_offset())};
        case Load:
            return {kLoads[word.funct3()], rd, rs1, 0, word.immediate()};
        case Store:
            return {kStores[word.funct3()], kDiscard, rs1, rs2, word.store_offset()};
        case OpImm:
            return {immediate_op(word), rd, rs1, 0, word.immediate()};
        case OpReg:
            return {register_op(word), rd, rs1, rs2, 0};
        case MiscMem:
            return {Fence, kDiscard};
        case abi::kTrapOpcode:
            return {Trap, kDiscard, 0, 0, word.field(31, 12)};
        default:
            return {bits == kEbreakWord ? Ebreak : Illegal, kDiscard};
    }
}

}  // namespace
}  // namespace decoding

std::vector<Instruction> decode(std::span<const std::uint32_t> words, std::uint32_t address) {
    const auto count = static_cast<std::uint32_t>(words.size());
    std::vector<Instruction> code(count + 1);
    for (std::uint32_t index = 0; index < count; ++index) {
        Instruction instruction = decoding::decode_one(words[index], index, count, address);
        if (instruction.op == Op::Illegal) {
            instruction.value = words[index];
        } else if (instruction.rd == kStackPointer) {
            instruction.op = decoding::on_stack_pointer(instruction.op);
        }
        code[index] = instruction;
    }
    return code;
}

}  // namespace tilefuse::emulator::rv32
