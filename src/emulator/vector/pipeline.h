// Counts the cycles that a thread's SFPU instructions take. The rules are those of the chip's manual.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace tilefuse::emulator::vector {

/// An instruction, or two that load a constant. Vectors are known by their addresses.
struct Step {
    std::array<const void*, 3> reads{};
    const void* late = nullptr;  ///< its result, if that takes a cycle longer, as a product does
    std::uint8_t cycles = 1;
    bool holds = false;  ///< the SFPU for a second cycle, as a swap does
    bool idles = false;  ///< it fits into such a cycle
};

/// SFPI code learns only later whether some operations become instructions. So the last few stay open to change.
class Pipeline {
public:
    using Place = std::uint64_t;

    /// A place in the order of instructions, which takes no time unless it is filled.
    Place reserve() {
        if (end_ - first_ == open_.size()) {
            retire();
        }
        open_[end_ % open_.size()].cycles = 0;
        return end_++;
    }
    void fill(Place place, const Step& step) {
        if (place >= first_) {
            open_[place % open_.size()] = step;
        } else {
            add(step.cycles);
        }
    }
    void issue(const Step& step = {}) { fill(reserve(), step); }
    void idle() { issue({.idles = true}); }
    /// For instructions whose place does not matter.
    void add(std::uint32_t cycles) { cycles_ += cycles; }

    std::uint32_t take_cycles() {
        while (first_ < end_) {
            retire();
        }
        return std::exchange(cycles_, 0);
    }

private:
    void retire() {
        const Step& step = open_[first_++ % open_.size()];
        if (step.cycles > 0) {
            const bool waits = late_ != nullptr && std::ranges::count(step.reads, late_) > 0;
            cycles_ += step.cycles + (waits || (is_held_ && !step.idles) ? 1 : 0);
            late_ = step.late;
            is_held_ = step.holds;
        }
    }

    std::array<Step, 32> open_;
    Place first_ = 0;
    Place end_ = 0;
    std::uint32_t cycles_ = 0;
    const void* late_ = nullptr;
    bool is_held_ = false;
};

}  // namespace tilefuse::emulator::vector
