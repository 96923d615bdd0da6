// Positions of cores, and sets of them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace tilefuse {

/// A position, or the size of a grid. Logical unless a name says that it is a NoC position.
struct CoreCoord {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    auto operator<=>(const CoreCoord&) const = default;
};

/// A rectangle of cores, both corners included.
struct CoreRange {
    CoreCoord start;
    CoreCoord end;

    bool contains(CoreCoord core) const {
        return start.x <= core.x && core.x <= end.x && start.y <= core.y && core.y <= end.y;
    }
    CoreCoord size() const { return {end.x - start.x + 1, end.y - start.y + 1}; }
    auto operator<=>(const CoreRange&) const = default;
};

/// Disjoint rectangles of cores.
using CoreRangeSet = std::vector<CoreRange>;

bool contains(const CoreRangeSet& ranges, CoreCoord core);

/// Every core, one rectangle after another; within each row by row, or else column by column.
std::vector<CoreCoord> cores_of(const CoreRangeSet& ranges, bool row_major = true);

/// The first `count` cores of a grid, row by row.
CoreRangeSet first_cores(std::uint32_t count, CoreCoord grid);

/// "(3,4)"
std::string to_string(CoreCoord core);

}  // namespace tilefuse
