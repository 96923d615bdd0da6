#include "check/never_written/byte_tags.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

namespace tilefuse::check {
namespace {

constexpr std::uint64_t low_bits(std::uint64_t count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Up to 64 bytes lie in two words at most.
constexpr auto kNoMiddle = [](std::size_t /*first*/, std::size_t /*count*/) { return false; };

}  // namespace

template <class Edge, class Middle>
bool ByteTags::find_word(std::uint32_t address, std::uint32_t bytes, Edge edge, Middle middle) const {
    const std::uint64_t end = std::min<std::uint64_t>(std::uint64_t{address} + bytes, words_.size() * kWordBits);
    if (address >= end) {
        return false;
    }
    const std::size_t first = address / kWordBits;
    const std::size_t last = (end - 1) / kWordBits;
    const std::uint64_t head = ~low_bits(address % kWordBits);
    const std::uint64_t tail = low_bits(end - last * kWordBits);
    if (first == last) {
        return edge(first, head & tail);
    }
    return edge(first, head) || middle(first + 1, last - first - 1) || edge(last, tail);
}

void ByteTags::extend(std::uint64_t end) {
    words_.resize(std::max<std::size_t>(words_.size(), (end + kWordBits - 1) / kWordBits));
}

void ByteTags::fill(std::uint32_t address, std::uint32_t bytes, bool tagged) {
    if (tagged) {
        extend(std::uint64_t{address} + bytes);
    }
    find_word(
        address, bytes,
        [this, tagged](std::size_t word, std::uint64_t mask) {
            words_[word] = tagged ? words_[word] | mask : words_[word] & ~mask;
            return false;
        },
        [this, tagged](std::size_t first, std::size_t count) {
            std::memset(&words_[first], tagged ? 0xFF : 0, count * sizeof(std::uint64_t));
            return false;
        });
}

bool ByteTags::any(std::uint32_t address, std::uint32_t bytes) const {
    return find_word(
        address, bytes, [this](std::size_t word, std::uint64_t mask) { return (words_[word] & mask) != 0; },
        [this](std::size_t first, std::size_t count) {
            return std::reduce(&words_[first], &words_[first + count], std::uint64_t{0}, std::bit_or()) != 0;
        });
}

std::uint64_t ByteTags::get(std::uint32_t address, std::uint32_t bytes) const {
    const std::uint32_t shift = address % kWordBits;
    std::uint64_t tags = 0;
    find_word(
        address, bytes,
        [&](std::size_t word, std::uint64_t mask) {
            tags |= word == address / kWordBits ? (words_[word] & mask) >> shift
                                                : (words_[word] & mask) << (kWordBits - shift);
            return false;
        },
        kNoMiddle);
    return tags;
}

void ByteTags::set(std::uint32_t address, std::uint32_t bytes, std::uint64_t tags) {
    if (tags != 0) {
        extend(std::uint64_t{address} + bytes);
    }
    const std::uint32_t shift = address % kWordBits;
    find_word(
        address, bytes,
        [&](std::size_t word, std::uint64_t mask) {
            const std::uint64_t part = word == address / kWordBits ? tags << shift : tags >> (kWordBits - shift);
            words_[word] = (words_[word] & ~mask) | (part & mask);
            return false;
        },
        kNoMiddle);
}

void ByteTags::copy(std::uint32_t address, const ByteTags& from, std::uint32_t from_address, std::uint32_t bytes) {
    for (std::uint32_t done = 0; done < bytes; done += kWordBits) {
        const std::uint32_t count = std::min(kWordBits, bytes - done);
        set(address + done, count, from.get(from_address + done, count));
    }
}

}  // namespace tilefuse::check
