// `typecast_tile`. Between float formats the packer converts; the SFPU only rounds fp32 to bf16.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "emulator/compute/sfpu_routines.h"

namespace tilefuse::emulator::compute {
namespace {

constexpr std::uint32_t kByteMask = 0xFF;
constexpr std::uint32_t kBf16Mask = 0xFFFF0000;
constexpr std::uint32_t kBf16Half = 0x8000;

template <class Integer>
std::uint32_t saturated(double value) {
    using Limits = std::numeric_limits<Integer>;
    // To the SFPU a NaN is a very large number of either sign.
    const double number = std::isnan(value) ? std::copysign(HUGE_VAL, value) : value;
    return static_cast<std::uint32_t>(static_cast<Integer>(std::clamp<double>(number, Limits::min(), Limits::max())));
}

std::uint32_t float_to_integer(float value, DataFormat to) {
    switch (to) {
        case DataFormat::Int32:
            return saturated<std::int32_t>(value);
        case DataFormat::UInt32:
            return saturated<std::uint32_t>(value);
        case DataFormat::UInt16:
            return saturated<std::uint16_t>(std::round(value));
        default:
            return saturated<std::int32_t>(value) & kByteMask;
    }
}

std::uint32_t from_integer(std::int64_t value, DataFormat to) {
    if (is_float_format(to)) {
        const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
        return to == DataFormat::Float32 ? bits : (bits + kBf16Half) & kBf16Mask;
    }
    if (to == DataFormat::UInt16) {
        return saturated<std::uint16_t>(static_cast<double>(value));
    }
    return static_cast<std::uint32_t>(value) & (to == DataFormat::UInt8 ? kByteMask : ~0U);
}

}  // namespace

void typecast(const SfpuOperands& operands, arithmetic::Tile& results) {
    const auto from = static_cast<DataFormat>(operands.tiles[1]->bits[0]);
    const auto to = static_cast<DataFormat>(operands.tiles[2]->bits[0]);
    results = *operands.tiles[0];
    const auto convert = [&](auto word_to_word) {
        for (std::uint32_t& word : results.bits) {
            word = word_to_word(word);
        }
    };
    if (from == DataFormat::Int32) {
        convert([&](std::uint32_t word) { return from_integer(static_cast<std::int32_t>(word), to); });
    } else if (!is_float_format(from)) {
        convert([&](std::uint32_t word) { return from_integer(word, to); });
    } else if (!is_float_format(to)) {
        convert([&](std::uint32_t word) { return float_to_integer(std::bit_cast<float>(word), to); });
    } else if (from == DataFormat::Float32 && to == DataFormat::Float16_b) {
        convert([](std::uint32_t word) { return (word + kBf16Half - 1 + (word >> 16 & 1U)) & kBf16Mask; });
    }
    if (to == DataFormat::UInt16 && from != to && operands.tiles[3]->bits[0] != 0) {
        convert([](std::uint32_t word) { return word << 16; });  // where the packer looks in an fp32 DEST
    }
}

}  // namespace tilefuse::emulator::compute
