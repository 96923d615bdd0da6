#include "check/never_written/byte_tags.h"

#include <algorithm>

namespace tilefuse::check {
namespace {

constexpr std::uint64_t low_bits(std::uint64_t count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

}  // namespace

template <class Visit>
bool ByteTags::find_word(std::uint32_t address, std::uint32_t bytes, Visit visit) const {
    const std::uint64_t end = std::min<std::uint64_t>(std::uint64_t{address} + bytes, words_.size() * kWordBits);
    if (address >= end) {
        return false;
    }
    const std::size_t first = address / kWordBits;
    const std::size_t last = (end - 1) / kWordBits;
    const std::uint64_t head = ~low_bits(address % kWordBits);
    const std::uint64_t tail = low_bits(end - last * kWordBits);
    if (first == last) {
        return visit(first, head & tail);
    }
    // With a constant mask and no early exit, the compiler makes short work of the middle.
    bool found = visit(first, head);
    for (std::size_t word = first + 1; word < last; ++word) {
        found |= visit(word, ~std::uint64_t{0});
    }
    return visit(last, tail) || found;
}

void ByteTags::extend(std::uint64_t end) {
    words_.resize(std::max<std::size_t>(words_.size(), (end + kWordBits - 1) / kWordBits));
}

void ByteTags::fill(std::uint32_t address, std::uint32_t bytes, bool tagged) {
    if (tagged) {
        extend(std::uint64_t{address} + bytes);
    }
    find_word(address, bytes, [this, tagged](std::size_t word, std::uint64_t mask) {
        words_[word] = tagged ? words_[word] | mask : words_[word] & ~mask;
        return false;
    });
}

bool ByteTags::any(std::uint32_t address, std::uint32_t bytes) const {
    return find_word(address, bytes,
                     [this](std::size_t word, std::uint64_t mask) { return (words_[word] & mask) != 0; });
}

std::uint64_t ByteTags::get(std::uint32_t address, std::uint32_t bytes) const {
    const std::uint32_t shift = address % kWordBits;
    std::uint64_t tags = 0;
    find_word(address, bytes, [&](std::size_t word, std::uint64_t mask) {
        tags |=
            word == address / kWordBits ? (words_[word] & mask) >> shift : (words_[word] & mask) << (kWordBits - shift);
        return false;
    });
    return tags;
}

void ByteTags::set(std::uint32_t address, std::uint32_t bytes, std::uint64_t tags) {
    if (tags != 0) {
        extend(std::uint64_t{address} + bytes);
    }
    const std::uint32_t shift = address % kWordBits;
    find_word(address, bytes, [&](std::size_t word, std::uint64_t mask) {
        const std::uint64_t part = word == address / kWordBits ? tags << shift : tags >> (kWordBits - shift);
        words_[word] = (words_[word] & ~mask) | (part & mask);
        return false;
    });
}

void ByteTags::copy(std::uint32_t address, const ByteTags& from, std::uint32_t from_address, std::uint32_t bytes) {
    for (std::uint32_t done = 0; done < bytes; done += kWordBits) {
        const std::uint32_t count = std::min(kWordBits, bytes - done);
        set(address + done, count, from.get(from_address + done, count));
    }
}

}  // namespace tilefuse::check
