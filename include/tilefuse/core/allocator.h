// First-fit allocation of addresses. A tensor takes the same addresses in every bank, so one allocator serves them all.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace tilefuse {

class Allocator {
public:
    enum class Direction : std::uint8_t { Upward, Downward };

    /// Hands out multiples of `alignment` in [begin, end), which must be such multiples too.
    Allocator(std::uint32_t begin, std::uint32_t end, std::uint32_t alignment, Direction direction);

    /// Nothing if no free block is large enough.
    std::optional<std::uint32_t> allocate(std::uint64_t bytes);
    void free(std::uint32_t address);

    std::uint32_t largest_free_bytes() const;
    /// The lowest address in use, or the end of the range.
    std::uint32_t lowest_address() const { return used_.empty() ? end_ : used_.begin()->first; }

private:
    std::uint32_t end_;
    std::uint32_t alignment_;
    Direction direction_;
    std::map<std::uint32_t, std::uint32_t> free_;  // address to size; neighbours are merged
    std::map<std::uint32_t, std::uint32_t> used_;
};

}  // namespace tilefuse
