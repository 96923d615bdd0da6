// The SFPU's instructions, with their fields taken apart. The chip's manual names the operands VA, VB, VC and VD.
#pragma once

#include <cstdint>

#include "emulator/metalium/abi/vector_traps.h"

namespace tilefuse::emulator::vector {

using abi::Opcode;

constexpr std::uint32_t field(std::uint32_t word, std::uint32_t first, std::uint32_t bits) {
    return word >> first & ((1U << bits) - 1);
}

struct Instruction {
    explicit Instruction(std::uint32_t bits);

    bool has(std::uint32_t mode_bit) const { return (mode & mode_bit) != 0; }

    std::uint32_t word;
    Opcode opcode;
    std::uint32_t mode;
    std::uint32_t immediate;
    // Registers. An instruction whose second operand is its destination has `b == d`.
    std::uint32_t a, b, c, d;
    bool reads_a = false, reads_b = false, reads_c = true;
    /// It goes through the multiplier, whose result takes a cycle longer.
    bool multiplies = false;
    /// It moves data between lanes, which holds the next instruction up.
    bool holds = false;
};

inline Instruction::Instruction(std::uint32_t bits)
    : word(bits),
      opcode(static_cast<Opcode>(bits >> abi::kOpcodeShift)),
      mode(field(bits, 0, 4)),
      immediate(field(bits, 12, 12)),
      a(field(bits, 16, 4)),
      b(field(bits, 12, 4)),
      c(field(bits, 8, 4)),
      d(field(bits, 4, 4)) {
    using enum Opcode;
    switch (opcode) {
        case SFPLOAD:
        case SFPLOADI:
        case SFPSTORE:
        case SFPLUT:
            mode = field(bits, 16, 4);
            immediate = field(bits, 0, 16);
            b = d = field(bits, 20, 4);
            reads_c = false;
            break;
        case SFPMULI:
        case SFPADDI:
        case SFPCONFIG:
            immediate = field(bits, 8, 16);
            c = d;
            multiplies = opcode != SFPCONFIG;
            break;
        case SFPMAD:
        case SFPADD:
        case SFPMUL:
        case SFPMUL24:
            reads_a = reads_b = multiplies = true;
            break;
        case SFPAND:
        case SFPOR:
            b = has(1) ? b : d;
            reads_b = true;
            break;
        case SFPIADD:
        case SFPSETEXP:
        case SFPSETMAN:
        case SFPSETSGN:
            b = d;
            reads_b = !has(1);
            break;
        case SFPSHFT:
            b = d;
            reads_b = !(has(1) && has(4));
            reads_c = !has(1) || has(4);
            break;
        case SFPXOR:
        case SFPLE:
        case SFPGT:
        case SFPSWAP:
            b = d;
            reads_b = true;
            break;
        case SFPSHFT2:
            reads_b = mode >= 5;
            reads_c = mode != 6;
            holds = mode >= 2 && mode <= 4;
            break;
        case SFP_STOCH_RND:
            reads_b = mode == 4 || mode == 5;
            break;
        case SFPARECIP:
            reads_b = mode == 1;
            break;
        case SFPMOV:
            reads_c = !has(8);
            break;
        default:
            break;
    }
}

}  // namespace tilefuse::emulator::vector
