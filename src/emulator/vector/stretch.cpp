#include "emulator/vector/stretch.h"

#include <algorithm>

#include "emulator/vector/registers.h"

namespace tilefuse::emulator::vector {
namespace {

bool belongs_in_stretch(const Instruction& instruction) {
    const bool is_writable = instruction.d < Registers::kWritable;
    using enum Opcode;
    switch (instruction.opcode) {
        case SFPLOAD:
        case SFPSTORE:
            return is_writable;
        case SFPMAD:
        case SFPADD:
        case SFPMUL:
            return is_writable && instruction.mode <= 1;
        case SFPSWAP:
            return instruction.mode == 1 && instruction.d < Registers::kFirstProgrammable;
        case SFPSHFT:
            return is_writable && instruction.mode == 1 && instruction.immediate < 32;
        case SFPSETEXP:
            return is_writable && (instruction.mode == 1 || instruction.mode == 2);
        case SFPIADD:
            return is_writable && instruction.mode == 6;
        case SFPABS:
            return is_writable && instruction.mode == 1;
        default:
            return false;
    }
}

TILEFUSE_WIDE_CLONES void run_in_place(std::span<const Instruction> instructions, Vector* registers, DestPort& port) {
    constexpr std::uint32_t kExponentBits = 0x7F800000;
    for (const Instruction& instruction : instructions) {
        Vector& c = registers[instruction.c];
        Vector& d = registers[instruction.d];
        const std::uint32_t immediate = instruction.immediate;
        using enum Opcode;
        switch (instruction.opcode) {
            case SFPLOAD:
                d = port.load(instruction, d);
                break;
            case SFPSTORE:
                port.store(instruction, d, kAllLanes);
                break;
            case SFPSWAP: {
                const Lanes swapped = each_lane([&](std::uint32_t i) {
                    return (c.lanes[i] ^ d.lanes[i]) &
                           -static_cast<std::uint32_t>(rank_of(c.lanes[i]) < rank_of(d.lanes[i]));
                });
                const Mask tags = c.tags | d.tags;
                for (Vector* x : {&c, &d}) {
                    if (x < registers + Registers::kWritable) {
                        x->lanes = each_lane([&](std::uint32_t i) { return x->lanes[i] ^ swapped[i]; });
                        x->tags = tags;
                    }
                }
                break;
            }
            case SFPSHFT:
                d.lanes = each_lane([&](std::uint32_t i) { return d.lanes[i] << immediate; });
                break;
            case SFPSETEXP: {
                const std::uint32_t kept = instruction.reads_b ? kExponentBits : 0;
                const std::uint32_t given = immediate << 23 & kExponentBits & ~kept;
                d.lanes = each_lane(
                    [&](std::uint32_t i) { return (c.lanes[i] & ~kExponentBits) | (d.lanes[i] & kept) | given; });
                d.tags = c.tags | (instruction.reads_b ? d.tags : 0);
                break;
            }
            case SFPIADD:
                d.lanes = each_lane([&](std::uint32_t i) { return c.lanes[i] - d.lanes[i]; });
                d.tags |= c.tags;
                break;
            case SFPABS:
                d.lanes = each_lane([&](std::uint32_t i) { return size_of(c.lanes[i]); });
                d.tags = c.tags;
                break;
            default: {
                const Vector& a = registers[instruction.a];
                const Vector& b = registers[instruction.b];
                d.lanes = instruction.has(1) ? multiply_add(negated(a.lanes), b.lanes, c.lanes)
                                             : multiply_add(a.lanes, b.lanes, c.lanes);
                d.tags = a.tags | b.tags | c.tags;
            }
        }
    }
}

}  // namespace

std::optional<Stretch> Stretch::of(std::span<const std::uint32_t> words) {
    Stretch stretch;
    std::vector<Instruction>& all = stretch.instructions_;
    for (const std::uint32_t word : words) {
        all.emplace_back(word);
    }
    const bool qualifies = all.front().opcode == Opcode::SFPLOAD && all.back().opcode == Opcode::SFPSTORE &&
                           std::ranges::all_of(all, belongs_in_stretch);
    return qualifies ? std::optional(std::move(stretch)) : std::nullopt;
}

void Stretch::run(std::span<Vector> registers, DestPort& port) const {
    run_in_place(instructions_, registers.data(), port);
}

void Stretch::skip(DestPort& port) const {
    for (const Instruction& instruction : instructions_) {
        if (instruction.opcode == Opcode::SFPLOAD || instruction.opcode == Opcode::SFPSTORE) {
            port.skip(instruction);
        }
    }
}

}  // namespace tilefuse::emulator::vector
