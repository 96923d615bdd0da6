// Counts the cycles that a thread's SFPU instructions take. The rules are those of the chip's manual.
#pragma once

#include <cstdint>
#include <utility>

namespace tilefuse::emulator::vector {

class Pipeline {
public:
    /// Whether the last instruction was a product that is still on its way to `vector`.
    bool is_late(const void* vector) const { return vector == late_; }

    /// One cycle, after one of waiting for a late operand or for the second half of a swap.
    void issue(bool waits = false) {
        cycles_ += waits || is_held_ ? 2 : 1;
        late_ = nullptr;
        is_held_ = false;
    }
    /// An instruction that fits into a cycle of waiting.
    void idle() {
        is_held_ = false;
        issue();
    }
    void deliver_late(const void* vector) { late_ = vector; }
    void hold() { is_held_ = true; }
    /// For an instruction that turns out to have been needed earlier.
    void add(std::uint32_t cycles) { cycles_ += cycles; }

    std::uint32_t take_cycles() { return std::exchange(cycles_, 0); }

private:
    std::uint32_t cycles_ = 0;
    const void* late_ = nullptr;
    bool is_held_ = false;
};

}  // namespace tilefuse::emulator::vector
