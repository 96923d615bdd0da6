// Number formats and the tile, which is 32x32 unless it is said to have fewer rows.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace tilefuse {

/// How elements lie in memory. The values are those of the chip's `DataFormat`.
enum class DataFormat : std::uint8_t {
    Float32 = 0,
    Float16_b = 5,  ///< bf16
    Bfp8_b = 6,     ///< sign and 7-bit magnitude, with one exponent for 16 values; tiles only
    Bfp4_b = 7,     ///< sign and 3-bit magnitude, with one exponent for 16 values; tiles only
    Int32 = 8,
    UInt16 = 9,
    UInt32 = 24,
    UInt8 = 30,
};

/// How many of the multiplier's four phases run. The values are those of Metalium's `MathFidelity`.
enum class MathFidelity : std::uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };

constexpr std::uint32_t phase_count(MathFidelity fidelity) {
    return fidelity == MathFidelity::LoFi ? 1 : static_cast<std::uint32_t>(fidelity);
}

inline constexpr std::uint32_t kTileSide = 32;
inline constexpr std::uint32_t kTileElements = kTileSide * kTileSide;
inline constexpr std::uint32_t kFaceSide = 16;
inline constexpr std::uint32_t kFaceElements = kFaceSide * kFaceSide;
/// A tile of a block format opens with one exponent byte for each face row.
inline constexpr std::uint32_t kTileExponentBytes = kTileElements / kFaceSide;

/// The 16-bit pattern of memory that nobody wrote: NaN as bf16 and as fp32, and a wild pointer.
inline constexpr std::uint16_t kPoison = 0xFFA5;
inline constexpr std::uint32_t kPoisonWord = kPoison * 0x10001U;

template <class T>
constexpr T ceil_div(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// Position of an element in a tile: four row-major 16x16 faces, top left, top right, bottom left, bottom right.
/// A tile of fewer `rows` has only two faces, left and right, each of that many rows.
constexpr std::uint32_t tile_element_index(std::uint32_t row, std::uint32_t column, std::uint32_t rows = kTileSide) {
    const std::uint32_t face = (row / kFaceSide) * 2 + column / kFaceSide;
    return face * (rows < kFaceSide ? rows * kFaceSide : kFaceElements) + (row % kFaceSide) * kFaceSide +
           column % kFaceSide;
}

/// 1, 2, 4, 8, 16 or 32.
constexpr bool is_tile_height(std::uint32_t rows) { return rows <= kTileSide && std::has_single_bit(rows); }

constexpr bool is_block_format(DataFormat format) {
    return format == DataFormat::Bfp8_b || format == DataFormat::Bfp4_b;
}

constexpr bool is_float_format(DataFormat format) {
    return format == DataFormat::Float32 || format == DataFormat::Float16_b || is_block_format(format);
}

/// Bits of one element, without a block format's shared exponent.
constexpr std::uint32_t element_bits(DataFormat format) {
    switch (format) {
        case DataFormat::Bfp4_b:
            return 4;
        case DataFormat::Bfp8_b:
        case DataFormat::UInt8:
            return 8;
        case DataFormat::Float16_b:
        case DataFormat::UInt16:
            return 16;
        default:
            return 32;
    }
}

/// Bytes of one element of a format that is not a block format.
constexpr std::uint32_t element_bytes(DataFormat format) { return element_bits(format) / 8; }

/// What comes before a tile's first element. A block format's exponents are padded to 16 bytes.
constexpr std::uint32_t tile_exponent_bytes(DataFormat format, std::uint32_t rows = kTileSide) {
    return is_block_format(format) ? round_up(rows * kTileSide / kFaceSide, 16U) : 0;
}

constexpr std::uint32_t tile_bytes(DataFormat format, std::uint32_t rows = kTileSide) {
    return rows * kTileSide * element_bits(format) / 8 + tile_exponent_bytes(format, rows);
}

/// The nearest bf16, ties to even, as host libraries round. The chip's packer rounds ties away from zero.
constexpr std::uint16_t to_bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    return static_cast<std::uint16_t>(is_nan ? (bits >> 16) | 0x40 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
}

constexpr float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

std::string_view name_of(DataFormat format);
std::string_view name_of(MathFidelity fidelity);

}  // namespace tilefuse
