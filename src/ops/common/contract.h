// What every planner and kernel agree on. Like each operation's own contract.h, it is freestanding C++17.
//
// An operation's contract names its tensors (an enum of slots), its circular buffers and semaphores, and its
// arguments, as structs of 32-bit integers and enums. A kernel's argument lists are laid out so:
//
//   compile time:    tile kinds | slot count | where each slot's accessor arguments start | constants | those arguments
//   common runtime:  for each slot, the tensor's address | common arguments
//   per core:        core arguments
//
// The length of each runtime list thus follows from the source and the compile-time list. ttnn's program cache needs
// that, as its key holds neither the lengths nor the values.
#pragma once

#include <cstdint>

namespace tilefuse::contract {

/// What a compute kernel knows of a circular buffer: its format and, for fp32, its role.
enum class TileKind : std::uint32_t {
    Bf16,
    Bfp8,
    Fp32,      ///< feeds the matrix unit, as TF32
    ExactFp32  ///< is loaded into DEST with all its bits, and cannot feed the matrix unit
};
constexpr std::uint32_t kMostBuffers = 32;

/// Two words, with the low and the high bit of each buffer's kind.
constexpr std::uint32_t kTileKindArgs = 0;
constexpr std::uint32_t kSlotCountArg = 2;
constexpr std::uint32_t kFirstAccessorOffsetArg = 3;

/// Of a kernel's TileCache. A prime, so that few strides meet in one slot.
constexpr std::uint32_t kMostCacheSlots = 97;

/// The items from `first` up to, but without, `end()`.
struct Span {
    std::uint32_t first;
    std::uint32_t count;

    constexpr std::uint32_t end() const { return first + count; }
};

/// Logical cores, from the top left one.
struct Rectangle {
    std::uint32_t x;
    std::uint32_t y;
    std::uint32_t width;
    std::uint32_t height;

    constexpr std::uint32_t core_count() const { return width * height; }
};

constexpr std::uint32_t least(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }
constexpr std::uint32_t divide_up(std::uint32_t value, std::uint32_t divisor) {
    return (value + divisor - 1) / divisor;
}

/// Part `index` of `total` items dealt out in `parts` consecutive runs. The first runs are longer by one, if need be.
constexpr Span share_of(std::uint32_t total, std::uint32_t parts, std::uint32_t index) {
    const std::uint32_t each = total / parts;
    const std::uint32_t longer = total % parts;
    return {index * each + least(index, longer), each + (index < longer ? 1 : 0)};
}

/// Calls `visit(chunk)` for each `size` items of `items` in turn. The last chunk may be shorter.
template <class Visit>
constexpr void for_each_chunk(Span items, std::uint32_t size, const Visit& visit) {
    for (std::uint32_t first = items.first; first < items.end(); first += size) {
        visit(Span{first, least(size, items.end() - first)});
    }
}

constexpr Span overlap(Span a, Span b) {
    const std::uint32_t first = a.first > b.first ? a.first : b.first;
    const std::uint32_t end = least(a.end(), b.end());
    return {first, end > first ? end - first : 0};
}

/// The position by which NoC calls name a logical core, as `Board::noc_position` gives it. Two columns without workers
/// follow the first seven.
constexpr std::uint32_t noc_x(std::uint32_t x) { return x + (x < 7 ? 1 : 3); }
constexpr std::uint32_t noc_y(std::uint32_t y) { return y + 2; }

}  // namespace tilefuse::contract
