// Whether a tile holds a NaN, which the matrix unit and the packer lose.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tilefuse/core/format.h"

namespace tilefuse::emulator::compute {

/// `Word` is as wide as an element: a float, or its upper half.
template <class Word>
bool any_nan(const std::byte* tile, std::uint32_t rows = kTileSide) {
    constexpr std::uint32_t kShift = 8 * (sizeof(float) - sizeof(Word));
    constexpr auto kInfinity = static_cast<Word>(0x7F800000 >> kShift);
    std::array<Word, kTileSide> largest{};
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < kTileSide; ++column) {
            Word element = 0;
            std::memcpy(&element, tile + (row * kTileSide + column) * sizeof element, sizeof element);
            largest[column] = std::max<Word>(largest[column], element & std::numeric_limits<Word>::max());
        }
    }
    return std::ranges::max(largest) > kInfinity;
}

}  // namespace tilefuse::emulator::compute
