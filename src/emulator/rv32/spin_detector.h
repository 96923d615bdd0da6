// Notices a loop that can only end if something else writes memory.
#pragma once

#include <cstdint>

#include "emulator/rv32/hart.h"

namespace tilefuse::emulator::rv32 {

/// A hart that comes back to the same pc with the same registers, having changed nothing on the way, will do so again.
class SpinDetector {
public:
    /// How far to run between two looks. Short right after a spin, since the hart is probably still in it.
    std::uint32_t stride() const { return wary_looks_ > 0 ? 1 : kStride; }

    /// The hart has had an effect.
    void reset() {
        looks_left_ = 0;
        wary_looks_ = 0;
    }

    bool repeats(const Hart& hart) {
        if (looks_left_ > 0 && hart.pc() == pc_ && hart.registers() == registers_) {
            looks_left_ = 0;
            wary_looks_ = 2 * kLooks;
            return true;
        }
        if (looks_left_ <= 1) {
            pc_ = hart.pc();
            registers_ = hart.registers();
            looks_left_ = kLooks + 1;
        }
        --looks_left_;
        wary_looks_ -= wary_looks_ > 0 ? 1 : 0;
        return false;
    }

private:
    static constexpr std::uint32_t kStride = 512;
    /// Looks for which one remembered state is kept: the longest cycle that is found.
    static constexpr std::uint32_t kLooks = 16;

    std::uint32_t looks_left_ = 0;
    std::uint32_t wary_looks_ = 0;
    std::uint32_t pc_ = 0;
    Hart::Registers registers_{};
};

}  // namespace tilefuse::emulator::rv32
