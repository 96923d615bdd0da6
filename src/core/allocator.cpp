#include "tilefuse/core/allocator.h"

#include <algorithm>
#include <iterator>

#include "tilefuse/core/format.h"

namespace tilefuse {

Allocator::Allocator(std::uint32_t begin, std::uint32_t end, std::uint32_t alignment, Direction direction)
    : end_(end), alignment_(alignment), direction_(direction), free_{{begin, end - begin}} {}

std::optional<std::uint32_t> Allocator::allocate(std::uint64_t bytes) {
    const auto wanted = round_up<std::uint64_t>(std::max<std::uint64_t>(bytes, 1), alignment_);
    const bool upward = direction_ == Direction::Upward;
    auto block = free_.end();
    for (auto candidate = free_.begin(); candidate != free_.end(); ++candidate) {
        if (candidate->second >= wanted && (block == free_.end() || !upward)) {
            block = candidate;
        }
    }
    if (block == free_.end()) {
        return std::nullopt;
    }
    const auto size = static_cast<std::uint32_t>(wanted);
    const std::uint32_t start = block->first;
    const std::uint32_t rest = block->second - size;
    free_.erase(block);
    if (rest > 0) {
        free_[upward ? start + size : start] = rest;
    }
    const std::uint32_t address = upward ? start : start + rest;
    used_[address] = size;
    return address;
}

void Allocator::free(std::uint32_t address) {
    const auto block = free_.emplace(address, used_.at(address)).first;
    used_.erase(address);
    const auto absorb_next = [this](auto left) {
        const auto right = std::next(left);
        if (right != free_.end() && left->first + left->second == right->first) {
            left->second += right->second;
            free_.erase(right);
        }
    };
    absorb_next(block);
    if (block != free_.begin()) {
        absorb_next(std::prev(block));
    }
}

std::uint32_t Allocator::largest_free_bytes() const {
    std::uint32_t largest = 0;
    for (const auto& [address, size] : free_) {
        largest = std::max(largest, size);
    }
    return largest;
}

}  // namespace tilefuse
