// The lane flags, which say what lanes an instruction writes, and their stack.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/vector/lanes.h"

namespace tilefuse::emulator::vector {

class LaneFlags {
public:
    static constexpr std::uint32_t kStackDepth = 8;

    Mask enabled() const { return now_.in_use ? now_.set : kAllLanes; }
    /// The lanes in which it depends on tagged data whether they are enabled.
    Mask tags() const { return now_.in_use ? now_.tags : 0; }
    std::uint32_t depth() const { return depth_; }

    /// What a register holds after an instruction has written `fresh` to it.
    Vector merged(const Vector& fresh, const Vector& old) const {
        Vector result = enabled() == kAllLanes ? fresh : select(enabled(), fresh, old);
        result.tags |= tags();
        return result;
    }

    /// Sets the flags of the enabled lanes.
    void update(Mask set, Mask tags);
    void invert_enabled() { update(~now_.set, 0); }
    /// SFPSETCC, which clears them all while they are not in use.
    void test(Mask set, Mask tags) { update(now_.in_use ? set : 0, tags); }
    void enable(const Instruction& instruction);
    /// The lanes that the top of the stack has and the flags lack.
    void complement();

    /// Mode 0 pushes or pops. The others combine the flags with the top of the stack. Both throw Fault.
    void push(std::uint32_t mode = 0, std::uint32_t limit = kStackDepth);
    void pop(std::uint32_t mode = 0);
    void combine_into_top(bool by_or, Mask set, Mask tags);

private:
    struct State {
        Mask set = kAllLanes;
        Mask tags = 0;
        bool in_use = true;
    };

    static State combined(std::uint32_t mode, State changed, State other);

    State now_;
    std::array<State, kStackDepth + 1> stack_{};  // SFPI's outermost condition needs no place on the chip's
    std::uint32_t depth_ = 0;
};

}  // namespace tilefuse::emulator::vector
