#include "check/order/clock.h"

#include <algorithm>

namespace tilefuse::check {
namespace {

// Times go by blocks of this many, which the compiler turns into SIMD.
constexpr std::size_t kBlock = 16;

bool any_later(const std::vector<std::uint32_t>& these, const std::vector<std::uint32_t>& those) {
    if (these.size() > those.size()) {
        return true;
    }
    for (std::size_t start = 0; start < these.size(); start += kBlock) {
        std::uint32_t later = 0;
        for (std::size_t i = 0; i < kBlock; ++i) {
            later |= these[start + i] > those[start + i] ? 1U : 0U;
        }
        if (later != 0) {
            return true;
        }
    }
    return false;
}

void take_later(std::uint32_t* __restrict mine, const std::uint32_t* __restrict theirs, std::size_t size) {
    for (std::size_t start = 0; start < size; start += kBlock) {
        for (std::size_t i = 0; i < kBlock; ++i) {
            mine[start + i] = std::max(mine[start + i], theirs[start + i]);
        }
    }
}

}  // namespace

Clock::Times& Clock::unshared_others(std::size_t size) {
    if (others_.use_count() != 1) {
        others_ = std::make_shared<Times>(others_ ? *others_ : Times());
    }
    others_->resize(std::max(others_->size(), round_up(size, kBlock)));
    return *others_;
}

void Clock::join_others(const std::shared_ptr<Times>& theirs) {
    if (!theirs || theirs == others_) {
        return;
    }
    if (!others_ || !any_later(*others_, *theirs)) {
        others_ = theirs;
    } else if (any_later(*theirs, *others_)) {
        take_later(unshared_others(theirs->size()).data(), theirs->data(), theirs->size());
    }
}

void Clock::join(const Clock& other) {
    for (std::uint32_t unit = 0; unit < kMemoryUnits; ++unit) {
        own_[unit] = std::max(own_[unit], other.time_of(static_cast<ThreadId>(core_ * kMemoryUnits + unit)));
    }
    join_others(other.others_);
    for (std::uint32_t unit = 0; unit < kMemoryUnits; ++unit) {
        const auto thread = static_cast<ThreadId>(other.core_ * kMemoryUnits + unit);
        if (other.own_[unit] > time_of(thread)) {
            unshared_others(thread + 1U)[thread] = other.own_[unit];
        }
    }
}

}  // namespace tilefuse::check
