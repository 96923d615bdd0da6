#include "emulator/vector/flags.h"

#include <fmt/format.h>

#include "emulator/fault.h"

namespace tilefuse::emulator::vector {
namespace {

constexpr std::uint32_t kInverts = 13;

[[noreturn]] void refuse_empty_stack(const char* instruction) {
    throw Fault{"sfpu-misuse", fmt::format("{} needs the top of the stack of lane flags, which is empty", instruction),
                "Give each SFPPOPC an SFPPUSHC before it."};
}

}  // namespace

void LaneFlags::update(Mask set, Mask tags) {
    const Mask written = enabled();
    now_.set = (set & written) | (now_.set & ~written);
    now_.tags |= tags & written;
}

void LaneFlags::enable(const Instruction& instruction) {
    const bool in_use = instruction.has(2) ? (instruction.immediate & 1) != 0 : now_.in_use != instruction.has(1);
    now_ = {instruction.has(8) && (instruction.immediate & 2) == 0 ? 0 : kAllLanes, 0, in_use};
}

void LaneFlags::complement() {
    const State top = depth_ > 0 ? stack_[depth_ - 1] : State{};
    now_.set = top.in_use && now_.in_use ? top.set & ~now_.set : 0;
    now_.tags |= top.tags;
}

LaneFlags::State LaneFlags::combined(std::uint32_t mode, State changed, State other) {
    if (mode > kInverts) {
        return {mode == kInverts + 1 ? kAllLanes : 0};
    }
    const Mask a = changed.set;
    const Mask b = other.set;
    const std::array results{b, ~b, a & b, a | b, a & ~b, a | ~b, ~a & b, ~a | b, ~a & ~b, ~a | ~b, a ^ b, ~(a ^ b)};
    return {results.at(mode - 1), other.tags | (mode > 2 ? changed.tags : 0), other.in_use};
}

void LaneFlags::push(std::uint32_t mode, std::uint32_t limit) {
    if (mode == 0) {
        if (depth_ >= limit) {
            throw Fault{"sfpu-misuse", fmt::format("the stack of lane flags overflows its {} places", kStackDepth),
                        "Nest fewer conditions. Each v_elseif takes a place too."};
        }
        stack_[depth_++] = now_;
        return;
    }
    if (depth_ == 0) {
        refuse_empty_stack("SFPPUSHC");
    }
    now_.set = mode == kInverts ? ~now_.set : now_.set;
    State& top = stack_[depth_ - 1];
    top = mode == kInverts ? now_ : combined(mode, top, now_);
}

void LaneFlags::pop(std::uint32_t mode) {
    if (mode == kInverts) {
        now_.set = ~now_.set;
    } else if (mode != 0) {
        now_ = combined(mode, now_, depth_ > 0 ? stack_[depth_ - 1] : State{0, 0, false});
    } else if (depth_ > 0) {
        now_ = stack_[--depth_];
    } else {
        refuse_empty_stack("SFPPOPC");
    }
}

void LaneFlags::combine_into_top(bool by_or, Mask set, Mask tags) {
    if (depth_ > 0) {
        State& top = stack_[depth_ - 1];
        top = combined(by_or ? 4 : 3, top, {set, tags, top.in_use});
    }
}

}  // namespace tilefuse::emulator::vector
