// How tags, one for each bit of a register, pass through arithmetic.
#pragma once

#include <cstdint>

#include "emulator/rv32/instruction.h"

namespace tilefuse::emulator::rv32 {

struct TaggedWord {
    std::uint32_t value = 0;
    std::uint32_t tags = 0;
};

/// The tags of `left op right`: the bits of the result that a tagged bit could change. `right` is the immediate, if
/// the instruction has one.
constexpr std::uint32_t result_tags(Op op, TaggedWord left, TaggedWord right) {
    const std::uint32_t any = left.tags | right.tags;
    const std::uint32_t both = left.tags & right.tags;
    const std::uint32_t distance = right.value % 32;
    const std::uint32_t unknown_distance = right.tags % 32 != 0 ? ~0U : 0;
    switch (op) {
        case Op::And:
        case Op::Andi:
            return both | (left.tags & right.value) | (right.tags & left.value);
        case Op::Or:
        case Op::Ori:
            return both | (left.tags & ~right.value) | (right.tags & ~left.value);
        case Op::Xor:
        case Op::Xori:
            return any;
        case Op::Sll:
        case Op::Slli:
            return left.tags << distance | unknown_distance;
        case Op::Srl:
        case Op::Srli:
            return left.tags >> distance | unknown_distance;
        case Op::Sra:
        case Op::Srai:
            return static_cast<std::uint32_t>(static_cast<std::int32_t>(left.tags) >> distance) | unknown_distance;
        case Op::Slt:
        case Op::Slti:
        case Op::Sltu:
        case Op::Sltiu:
            return any != 0 ? 1 : 0;
        case Op::Add:
            // Compilers join fields that do not overlap with add as readily as with or, and then nothing carries.
            return ((left.value | left.tags) & (right.value | right.tags)) == 0 ? any : any | (0 - any);
        case Op::Addi:
        case Op::Sub:
        case Op::Mul:
            return any | (0 - any);  // carries go upward only
        default:
            return any != 0 ? ~0U : 0;
    }
}

/// Whether tagged bits could change which way a branch goes.
constexpr bool decides_branch(Op op, TaggedWord left, TaggedWord right) {
    const std::uint32_t any = left.tags | right.tags;
    const bool known_to_differ = ((left.value ^ right.value) & ~any) != 0;
    return any != 0 && !((op == Op::Beq || op == Op::Bne) && known_to_differ);
}

/// From one bit for each byte to one for each bit, and back.
constexpr std::uint32_t bit_tags(std::uint32_t byte_mask) { return (byte_mask * 0x00204081U & 0x01010101U) * 0xFF; }

constexpr std::uint32_t byte_tags(std::uint32_t bits) {
    std::uint32_t mask = 0;
    for (std::uint32_t byte = 0; byte < 4; ++byte) {
        mask |= (bits >> (8 * byte) & 0xFF) != 0 ? 1U << byte : 0;
    }
    return mask;
}

}  // namespace tilefuse::emulator::rv32
