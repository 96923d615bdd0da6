// The destination registers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "emulator/arithmetic/tile.h"
#include "tilefuse/emulator/tile_events.h"

namespace tilefuse::emulator::compute {

using arithmetic::Tile;

enum class Thread : std::uint8_t { Math, Pack };

/// In half sync the math thread fills one half while the pack thread drains the other, and each moves on by itself.
/// Clearing a slot only sets a flag, as it does on the chip.
class Dest {
public:
    Dest() : tiles_(std::make_unique_for_overwrite<std::array<Tile, kDestSlots>>()) {}

    void reset(bool is_fp32, bool full_sync);
    void set_fp32(bool is_fp32) { is_fp32_ = is_fp32; }
    bool is_fp32() const { return is_fp32_; }
    arithmetic::DestWidth width() const {
        return is_fp32_ ? arithmetic::DestWidth::k32Bit : arithmetic::DestWidth::k16Bit;
    }

    /// The slots that a thread holds.
    std::uint8_t first_slot(Thread thread) const { return thread == Thread::Math ? math_first_ : pack_first_; }
    std::uint8_t span() const { return full_sync_ ? kDestSlots : kHalf; }

    /// The slot behind a kernel's index. Throws Fault unless it and the `count - 1` after it exist.
    std::uint8_t slot(Thread thread, std::string_view call, std::uint32_t index, std::uint64_t count = 1) const {
        if (index + count > capacity()) [[unlikely]] {
            refuse(call, index + count - 1);
        }
        return static_cast<std::uint8_t>(first_slot(thread) + index);
    }

    void commit() { math_first_ = other_half(math_first_); }
    void release();

    bool is_clear(std::uint32_t slot) const { return (written_ >> slot & 1U) == 0; }
    const Tile& read(std::uint32_t slot) const { return is_clear(slot) ? kZeros : (*tiles_)[slot]; }
    /// For a caller that writes every element and reads none.
    Tile& overwrite(std::uint32_t slot) {
        written_ |= 1U << slot;
        return (*tiles_)[slot];
    }
    Tile& update(std::uint32_t slot) {
        if (is_clear(slot)) {
            overwrite(slot).bits.fill(0);
        }
        return (*tiles_)[slot];
    }

private:
    static constexpr std::uint8_t kHalf = kDestSlots / 2;
    static constexpr Tile kZeros{};

    std::uint32_t capacity() const { return is_fp32_ ? span() / 2 : span(); }
    std::uint8_t other_half(std::uint8_t first) const { return full_sync_ ? first : first ^ kHalf; }
    [[noreturn]] void refuse(std::string_view call, std::uint64_t index) const;

    std::unique_ptr<std::array<Tile, kDestSlots>> tiles_;
    std::uint32_t written_ = 0;  // a bit for each slot
    std::uint8_t math_first_ = 0;
    std::uint8_t pack_first_ = 0;
    bool is_fp32_ = false;
    bool full_sync_ = false;
};

/// A bit for each of `count` slots from `first` on.
constexpr std::uint32_t slot_bits(std::uint32_t first, std::uint32_t count) { return ((1U << count) - 1) << first; }

}  // namespace tilefuse::emulator::compute
