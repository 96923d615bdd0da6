// An element-wise formula as steps on a few slots of DEST. Freestanding, for kernels too.
#pragma once

#include <cstdint>

#include "ops/device/functions.h"

namespace tilefuse::contract {

/// Slot `out` becomes the function of slots `x`, `y` and `z` and of a scalar. Function::Operand loads operand `scalar`.
struct Instruction {
    Function function;
    std::uint32_t out;
    std::uint32_t x;
    std::uint32_t y;
    std::uint32_t z;
    std::uint32_t scalar;

    constexpr std::uint32_t word() const {
        return static_cast<std::uint32_t>(function) << 20 | out << 16 | x << 12 | y << 8 | z << 4 | scalar;
    }
    static constexpr Instruction of(std::uint32_t word) {
        return {static_cast<Function>(word >> 20),
                word >> 16 & 15,
                word >> 12 & 15,
                word >> 8 & 15,
                word >> 4 & 15,
                word & 15};
    }
};

/// Known at compile time.
struct Routine {
    static constexpr std::uint32_t kMostSteps = 20;
    static constexpr std::uint32_t kDestSlots = 4;

    std::uint32_t steps;
    std::uint32_t slots;              ///< that one tile needs
    std::uint32_t result;             ///< the slot
    std::uint32_t has_relu;           ///< at its end, which the packer does for nothing
    std::uint32_t words[kMostSteps];  // NOLINT(*-avoid-c-arrays): kernels fill it word by word

    /// That a section works on at once. Slot s of tile t is DEST's `s * tiles() + t`.
    constexpr std::uint32_t tiles() const { return kDestSlots / slots; }
};

/// The routine's parameters, which are given at run time, so that it is compiled once for all their values.
struct Scalars {
    static constexpr std::uint32_t kMost = 8;
    std::uint32_t bits[kMost];  // NOLINT(*-avoid-c-arrays)
};

}  // namespace tilefuse::contract
