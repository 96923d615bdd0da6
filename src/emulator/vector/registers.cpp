#include "emulator/vector/registers.h"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/fault.h"

namespace tilefuse::emulator::vector {
namespace {

// Bits of the configuration.
constexpr std::uint32_t kNoBackdoor = 1U << 1;
constexpr std::uint32_t kSwapsIndices = 1U << 2;
constexpr std::uint32_t kLoadsIndices = 1U << 3;
constexpr std::uint32_t kReversesOrder = 1U << 8;

constexpr std::uint32_t kMinusOneRegister = 11;
/// Its lanes name the registers of an indirect operand or result.
constexpr std::uint32_t kIndexRegister = 7;
constexpr std::uint32_t kTableInput = 3;

Mask negative_lanes(const Lanes& x) {
    return lanes_where([&](std::uint32_t i) { return (x[i] & kSign) != 0; });
}

Mask lanes_equal(const Lanes& x, std::uint32_t value, std::uint32_t bits = ~0U) {
    return lanes_where([&](std::uint32_t i) { return (x[i] & bits) == value; });
}

}  // namespace

Registers::Registers() {
    registers_[8].lanes = filled(0x3F56594B);  // 0.8373
    registers_[10].lanes = filled(kOne);
    registers_[kMinusOneRegister].lanes = filled(kSign | kOne);
    registers_[15].lanes = each_lane([](std::uint32_t lane) { return 2 * lane; });
}

const Vector& Registers::read(std::uint32_t index) const {
    index %= kCount;
    if ((unset_ >> index & 1U) != 0) {
        throw Fault{
            "sfpu-misuse",
            fmt::format("the SFPU reads its programmable constant {} (register {}), which the kernel has not set",
                        index - kFirstProgrammable, index),
            "Set it first. Of the constants that the compute API's inits load, only the 2.0 of a reciprocal is "
            "emulated."};
    }
    return registers_[index];
}

void Registers::write(std::uint32_t index, const Vector& vector, Mask columns) {
    Vector& target = registers_.at(index % kCount);
    if (index < kWritable) {
        target = vector;
        return;
    }
    if (index < kMinusOneRegister || index >= kCount - 1) {
        compute::refuse(fmt::format("a write to the SFPU's fixed constant {}", index));
    }
    const Mask written = field(columns & flags.enabled(), 0, kRowLanes) * 0x01010101;
    target = select(written, transposed({&vector, &vector, &vector, &vector}, 0), target);
    unset_ &= ~(1U << index);
}

void Registers::execute(const Instruction& instruction, DestPort& port, Pipeline& pipeline) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    if (opcode == SFPNOP || opcode == NOP) {
        return pipeline.idle();
    }
    if (opcode == SETRWC || opcode == INCRWC) {
        port.count(instruction);
        return pipeline.idle();
    }
    // Such an instruction is only kept, as a pattern for SFPLOADMACRO.
    if (instruction.d >= kFirstProgrammable && opcode != SFPCONFIG && opcode != SFPLOADMACRO && opcode >= SFPLOAD &&
        !is_configured(kNoBackdoor)) {
        return pipeline.issue();
    }
    const Vector* const r = registers_.data();
    switch (opcode) {
        case SFPLOAD:
            load(instruction, port);
            break;
        case SFPSTORE: {
            const Vector& stored = read(instruction.d);
            port.store(instruction, {stored.lanes, stored.tags | flags.tags()}, flags.enabled());
            return pipeline.issue({{&stored}});
        }
        case SFPLUT:
        case SFPLUTFP32:
            deliver(instruction, look_up(instruction, r[kTableInput], {r, r + 1, r + 2, r + 4, r + 5, r + 6}),
                    instruction.has(8));
            return pipeline.issue({{r + kTableInput}, r + instruction.d});
        case SFPSETCC:
            test(instruction);
            return pipeline.issue({{r + instruction.c}});
        case SFPENCC:
            flags.enable(instruction);
            break;
        case SFPCOMPC:
            flags.complement();
            break;
        case SFPPUSHC:
            flags.push(instruction.mode);
            break;
        case SFPPOPC:
            flags.pop(instruction.mode);
            break;
        case SFPTRANSP:
            transpose();
            break;
        case SFPCONFIG:
            configure(instruction);
            break;
        case SFPSWAP:
            swap(instruction);
            return pipeline.issue({.holds = true});
        case SFPSHFT2:
            if (instruction.mode >= 3) {
                return compute(instruction, pipeline);
            }
            move_down(instruction);
            return pipeline.issue({.holds = instruction.holds});
        default:
            return compute(instruction, pipeline);
    }
    pipeline.issue();
}

void Registers::compute(const Instruction& instruction, Pipeline& pipeline) {
    const auto operand = [&](bool is_read, std::uint32_t index) -> const Vector& {
        return is_read ? read(index) : registers_[index];
    };
    const bool is_indirect = instruction.reads_a && instruction.has(4);
    const Vector* a = &operand(instruction.reads_a && !is_indirect, instruction.a);
    Vector chosen;
    for (std::uint32_t index = 0; is_indirect && index < kCount; ++index) {
        if (const Mask lanes = lanes_equal(registers_[kIndexRegister].lanes, index, kCount - 1); lanes != 0) {
            chosen = select(lanes, operand(true, index), chosen);
            a = &chosen;
        }
    }
    const Vector result = evaluate(
        instruction, {*a, operand(instruction.reads_b, instruction.b), operand(instruction.reads_c, instruction.c)},
        random, flags.enabled());

    const bool compares = instruction.opcode == Opcode::SFPGT || instruction.opcode == Opcode::SFPLE;
    if (instruction.opcode == Opcode::SFPMOV && instruction.mode == 2 && instruction.d < kWritable) {
        registers_[instruction.d] = result;
    } else if (!compares || instruction.has(8)) {
        deliver(instruction, result, instruction.multiplies && instruction.has(8));
    }
    if (compares || instruction.d < kWritable) {
        set_flags(instruction, result);
    }
    const auto address = [&](bool is_used, std::uint32_t index) { return is_used ? &registers_[index] : nullptr; };
    pipeline.issue({.reads = {address(instruction.reads_a, instruction.a), address(instruction.reads_b, instruction.b),
                              address(instruction.reads_c, instruction.c)},
                    .late = address(instruction.multiplies, instruction.d),
                    .holds = instruction.holds});
}

void Registers::deliver(const Instruction& instruction, const Vector& result, bool is_indirect) {
    if (is_indirect) {
        const Lanes indices = registers_[kIndexRegister].lanes;
        for (std::uint32_t index = 0; index < kWritable; ++index) {
            Vector& target = registers_[index];
            target = flags.merged(select(lanes_equal(indices, index, kCount - 1), result, target), target);
        }
    } else if (instruction.d < kWritable) {
        registers_[instruction.d] = flags.merged(result, registers_[instruction.d]);
    }
}

void Registers::set_flags(const Instruction& instruction, const Vector& result) {
    const auto set_if = [&](bool tests, Mask lanes) {
        if (tests) {
            flags.update(instruction.has(8) ? ~lanes : lanes, result.tags);
        } else if (instruction.has(8)) {
            flags.invert_enabled();
        }
    };
    switch (instruction.opcode) {
        case Opcode::SFPIADD:
            return set_if(!instruction.has(4), negative_lanes(result.lanes));
        case Opcode::SFPEXEXP:
            return set_if(instruction.has(2), negative_lanes(result.lanes));
        case Opcode::SFPLZ:
            return set_if(instruction.has(2), ~lanes_equal(result.lanes, 32));
        case Opcode::SFPGT:
        case Opcode::SFPLE:
            if (instruction.has(1)) {
                flags.update(negative_lanes(result.lanes), result.tags);
            }
            if (instruction.has(2)) {
                flags.combine_into_top(instruction.has(4), negative_lanes(result.lanes), result.tags);
            }
            return;
        default:
            return;
    }
}

void Registers::test(const Instruction& instruction) {
    if (instruction.has(8) || instruction.has(1)) {
        return flags.test(!instruction.has(8) && (instruction.immediate & 1) != 0 ? kAllLanes : 0, 0);
    }
    const Vector& x = read(instruction.c);
    const Mask lanes = instruction.has(2) ? ~lanes_equal(x.lanes, 0) : negative_lanes(x.lanes);
    flags.test(instruction.has(4) ? ~lanes : lanes, x.tags);
}

void Registers::load(const Instruction& instruction, DestPort& port) {
    const std::uint32_t address = port.address_of(instruction);
    deliver(instruction, port.load(instruction, registers_[instruction.d]), false);
    if (instruction.d < kWritable / 2 && is_configured(kSwapsIndices | kLoadsIndices)) {
        Vector& indices = registers_[instruction.d + kWritable / 2];
        const std::uint32_t first = (address & ~3U) * kFaceSide + field(address, 1, 1);
        indices = flags.merged({each_lane([first](std::uint32_t lane) { return first + 2 * lane; })}, indices);
    }
}

void Registers::configure(const Instruction& instruction) {
    const bool is_immediate = instruction.has(1);
    if (instruction.d == kCount - 1) {
        const Lanes& source = registers_[0].lanes;
        const std::uint32_t value = is_immediate ? instruction.immediate : source[0];
        const std::array results{value, configuration_ | value, configuration_ & value, configuration_ ^ value};
        configuration_ = results[field(instruction.mode, 1, 2)];
        const bool varies = !is_immediate && field(~lanes_equal(source, value), 0, kRowLanes) != 0;
        if (varies || instruction.has(8) || flags.enabled() != kAllLanes) {
            compute::refuse("a configuration of the SFPU that differs between lanes");
        }
        if ((configuration_ & ~(kNoBackdoor | kSwapsIndices | kLoadsIndices | kReversesOrder)) != 0) {
            compute::refuse(fmt::format("the SFPU's lane configuration {:#x}", configuration_));
        }
    } else if (instruction.d >= kMinusOneRegister) {  // the ones below serve only SFPLOADMACRO
        constexpr std::array<std::uint32_t, 4> kDefaults{kSign | kOne, 0x37800000, 0xBF2CC4C7, 0xBEB08FF9};
        const Mask named =
            lanes_where([&](std::uint32_t i) { return field(instruction.immediate, 2 * i % 32, 1) != 0; });
        write(instruction.d,
              is_immediate ? Vector{filled(kDefaults[instruction.d - kMinusOneRegister])} : registers_[0],
              instruction.has(8) ? named : kAllLanes);
    }
}

void Registers::swap(const Instruction& instruction) {
    constexpr std::array<Mask, 10> kSmallerToD{0,    kAllLanes, 0xFFFF,   0xFF00FF,   0xFF0000FF,
                                               0xFF, 0xFF00,    0xFF0000, 0xFF000000, 0};
    if (instruction.mode >= kSmallerToD.size()) {
        refuse_mode(instruction);
    }
    Mask swapped = flags.enabled();
    Mask tags = flags.tags();
    if (instruction.mode != 0) {
        const Vector& c = read(instruction.c);
        const Vector& d = read(instruction.d);
        const Mask in_order = lanes_below(c.lanes, d.lanes) ^ kSmallerToD[instruction.mode];
        tags |= (c.tags | d.tags) & swapped;
        swapped &= is_configured(kReversesOrder) ? in_order : ~in_order;
    }
    const auto exchange = [&](std::uint32_t one, std::uint32_t other, std::uint32_t limit) {
        const std::array before{read(one), read(other)};
        for (const auto& [index, own] : {std::pair(one, 0U), std::pair(other, 1U)}) {
            if (index < limit) {
                registers_[index] = select(swapped, before[1 - own], before[own]);
                registers_[index].tags |= tags;
            }
        }
    };
    constexpr std::uint32_t kKeys = kWritable / 2;
    exchange(instruction.c, instruction.d, is_configured(kSwapsIndices) ? kKeys : kWritable);
    if (is_configured(kSwapsIndices)) {
        exchange(kKeys + instruction.c % kKeys, kKeys + instruction.d % kKeys, kWritable);
    }
}

void Registers::transpose() {
    for (Vector* group : {registers_.data(), &registers_[kWritable / 2]}) {
        const std::array before{group[0], group[1], group[2], group[3]};
        for (std::uint32_t row = 0; row < before.size(); ++row) {
            group[row] =
                flags.merged(transposed({before.data(), &before[1], &before[2], &before[3]}, row), before[row]);
        }
    }
}

// The first three modes of SFPSHFT2: registers 1 to 3 move down by one, and the modes differ in what follows them.
void Registers::move_down(const Instruction& instruction) {
    Vector last;
    if (instruction.mode == 1) {
        const Vector& first = registers_[0];
        std::copy(first.lanes.begin() + kRowLanes, first.lanes.end(), last.lanes.begin());
        last.tags = first.tags >> kRowLanes;
    } else if (instruction.mode == 2) {
        last = moved_along(read(instruction.c), true);
    }
    for (std::uint32_t index = 0; index < 4; ++index) {
        registers_[index] = flags.merged(index < 3 ? registers_[index + 1] : last, registers_[index]);
    }
}

}  // namespace tilefuse::emulator::vector
