// Our own SFPU routines. They are as accurate as upstream's, but do not give the same bits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "emulator/arithmetic/tile.h"
#include "emulator/metalium/abi/compute_traps.h"

namespace tilefuse::emulator::compute {

inline constexpr std::uint32_t kMaxSfpuOperands = 4;

/// Scalars come as tiles that are full of them.
struct SfpuOperands {
    std::array<const arithmetic::Tile*, kMaxSfpuOperands> tiles{};
    abi::Number number = abi::Number::Float;
};

/// One function for one kind of number. `run` writes all of a tile that is none of the operands.
struct SfpuRoutine {
    void (*run)(const SfpuOperands& operands, arithmetic::Tile& results) = nullptr;
    std::uint8_t operand_count = 0;
    bool gives_floats = true;  ///< which are flushed and cut to DEST's width; other results are stored as they are
};

struct SfpuFunction {
    abi::Sfpu id = abi::Sfpu::None;
    std::string_view name = "none";
    SfpuRoutine of_floats;
    SfpuRoutine of_integers;
    /// The SIMD forms, which take the place of `of_floats`.
    std::optional<arithmetic::SfpuFunction> unary;
    std::optional<arithmetic::SfpuBinary> binary;
    /// The function whose init serves this one too, if there is one.
    abi::Sfpu shares_init = abi::Sfpu::None;
    bool rounds = false;  ///< upstream's routine rounds to a 16-bit DEST, where a bare store truncates
    /// Upstream's init loads constants, tables or macros, which the next such init overwrites.
    bool loads_constants = false;
};

/// Throws Fault for a number that names none.
const SfpuFunction& sfpu_function(abi::Sfpu id);

// Routines that are more than a formula. Their operands are as abi::Sfpu lists them.
void typecast(const SfpuOperands& operands, arithmetic::Tile& results);
void fill_randomly(const SfpuOperands& operands, arithmetic::Tile& results);
void drop_out(const SfpuOperands& operands, arithmetic::Tile& results);

}  // namespace tilefuse::emulator::compute
