// Random numbers as a hash of the call's word and the element's place, so that they do not depend on threads.
#include <xxhash.h>

#include <bit>

#include "emulator/compute/sfpu_routines.h"

namespace tilefuse::emulator::compute {
namespace {

/// 31 random bits.
std::uint32_t draw(std::uint32_t word, std::uint32_t element) { return XXH32(&element, sizeof element, word) >> 1; }

float scalar(const SfpuOperands& operands, std::size_t index) {
    return std::bit_cast<float>(operands.tiles[index]->bits[0]);
}

}  // namespace

void fill_randomly(const SfpuOperands& operands, arithmetic::Tile& results) {
    for (std::uint32_t i = 0; i < kTileElements; ++i) {
        const float unit = static_cast<float>(draw(operands.tiles[0]->bits[0], i)) * 0x1p-31F;
        results.bits[i] = std::bit_cast<std::uint32_t>(scalar(operands, 1) + unit * scalar(operands, 2));
    }
}

void drop_out(const SfpuOperands& operands, arithmetic::Tile& results) {
    for (std::uint32_t i = 0; i < kTileElements; ++i) {
        const bool drops = draw(operands.tiles[1]->bits[0], i) < operands.tiles[2]->bits[0];
        const float kept = std::bit_cast<float>(operands.tiles[0]->bits[i]) * scalar(operands, 3);
        results.bits[i] = drops ? 0 : std::bit_cast<std::uint32_t>(kept);
    }
}

}  // namespace tilefuse::emulator::compute
