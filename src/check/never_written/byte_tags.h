// One bit for each byte of a memory: whether it holds never-written data.
#pragma once

#include <cstdint>
#include <vector>

namespace tilefuse::check {

/// Bytes past the last one that was ever tagged are untagged and take no room.
class ByteTags {
public:
    void fill(std::uint32_t address, std::uint32_t bytes, bool tagged);
    bool any(std::uint32_t address, std::uint32_t bytes) const;

    /// Up to 64 bytes at once: bit i is byte `address + i`.
    std::uint64_t get(std::uint32_t address, std::uint32_t bytes) const;
    void set(std::uint32_t address, std::uint32_t bytes, std::uint64_t tags);

    /// Takes over the tags of a range of another memory.
    void copy(std::uint32_t address, const ByteTags& from, std::uint32_t from_address, std::uint32_t bytes);

private:
    static constexpr std::uint32_t kWordBits = 64;

    /// Goes over the part of the range that takes room: `edge(word index, mask)` for its first and last words, and
    /// `middle(first index, count)` for those between. Returns whether any call did.
    template <class Edge, class Middle>
    bool find_word(std::uint32_t address, std::uint32_t bytes, Edge edge, Middle middle) const;
    void extend(std::uint64_t end);

    std::vector<std::uint64_t> words_;
};

}  // namespace tilefuse::check
