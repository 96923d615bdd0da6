// Whether a tile holds a NaN, which the matrix unit and the packer lose.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tilefuse/core/format.h"

namespace tilefuse::emulator::compute {

/// `Word` is as wide as an element: a float, or its upper half.
template <class Word>
bool any_nan(const std::byte* tile) {
    constexpr std::uint32_t kShift = 8 * (sizeof(float) - sizeof(Word));
    constexpr auto kInfinity = static_cast<Word>(0x7F800000 >> kShift);
    Word largest = 0;
    for (std::uint32_t i = 0; i < kTileElements; ++i) {
        Word element = 0;
        std::memcpy(&element, tile + i * sizeof element, sizeof element);
        largest = std::max<Word>(largest, element & std::numeric_limits<Word>::max());
    }
    return largest > kInfinity;
}

}  // namespace tilefuse::emulator::compute
