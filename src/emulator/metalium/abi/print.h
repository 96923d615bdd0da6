// What a kernel hands to Trap::Print. The emulator does the formatting, so printing adds little code to a kernel.
#pragma once

#include <cstdint>

namespace tilefuse::abi {

enum class PrintKind : std::uint32_t {
    Text,  // the address of a string that ends in NUL
    Char,
    Bool,
    Unsigned,
    Signed,
    Float,
    Double,
    Tile,  // the address of a PrintedTile
    // Row `low` of the math thread's part of DEST, counted in rows of a face.
    DestRow,
    DestRowOfIntegers,
};

/// A bit for each of a core's processors.
namespace printer {

inline constexpr std::uint32_t kBrisc = 1U << 0;
inline constexpr std::uint32_t kNcrisc = 1U << 1;
inline constexpr std::uint32_t kUnpack = 1U << 2;
inline constexpr std::uint32_t kMath = 1U << 3;
inline constexpr std::uint32_t kPack = 1U << 4;
inline constexpr std::uint32_t kCompute = kUnpack | kMath | kPack;

}  // namespace printer

struct PrintArgument {
    PrintKind kind;
    std::uint32_t low;
    std::uint32_t high;
};

/// Rows or columns `first`, `first + step` and so on, below `end`.
struct PrintedRange {
    std::uint8_t first;
    std::uint8_t end;
    std::uint8_t step;
};

/// Part of a tile in L1.
struct PrintedTile {
    std::uint32_t address;
    std::uint8_t format;
    PrintedRange rows;
    PrintedRange columns;
    std::uint8_t ends_rows;  // a line for each row
    std::uint8_t untilized;  // otherwise the elements are taken in the order of memory, 32 to a row
    std::uint8_t height;
};

}  // namespace tilefuse::abi
