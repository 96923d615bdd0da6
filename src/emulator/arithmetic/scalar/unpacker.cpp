// The unpacker and the moves between registers.
#include <bit>
#include <cstring>

#include "emulator/arithmetic/float_bits.h"
#include "emulator/arithmetic/l1_layout.h"
#include "emulator/arithmetic/scalar/scalar.h"

namespace tilefuse::arithmetic::scalar {
namespace {

/// Fills `out`, which may be what `element_at` reads.
template <class ElementAt>
void generate(Tile& out, const ElementAt& element_at) {
    Tile result;
    for (uint32_t row = 0; row < kTileSide; ++row) {
        for (uint32_t column = 0; column < kTileSide; ++column) {
            result.at(row, column) = element_at(row, column);
        }
    }
    out = result;
}

uint32_t widen_block_element(uint32_t element, uint32_t shared_exponent) {
    const uint32_t sign = (element & kBlockSignBit) != 0 ? kSignBit : 0;
    const uint32_t magnitude = element & kBlockMagnitudeMask;
    if (magnitude == 0) {
        return sign != 0 ? sign | kInfinity : 0;
    }
    const int top_bit = static_cast<int>(std::bit_width(magnitude)) - 1;
    // An exponent that falls below zero wraps round, as it does on the chip.
    const uint32_t exponent = shared_exponent + top_bit - kBlockFractionBits;
    const uint32_t mantissa = magnitude << (kMantissaBits - top_bit);
    return sign | ((exponent << kMantissaBits) & kExponentMask) | (mantissa & kMantissaMask);
}

uint32_t read_block_element(const std::byte* l1, DataFormat format, uint32_t row, uint32_t column) {
    const uint32_t width = element_bits(format);
    const uint32_t first_bit = tile_element_index(row, column) * width;
    const auto byte = std::to_integer<uint32_t>(l1[kTileExponentBytes + first_bit / 8]);
    const auto element = static_cast<uint8_t>((byte >> (first_bit % 8)) << (8 - width));
    return widen_block_element(element, std::to_integer<uint32_t>(l1[shared_exponent_offset(row, column)]));
}

}  // namespace

void unpack(const std::byte* l1, const UnpackOptions& options, Tile& out) {
    generate(out, [&](uint32_t row, uint32_t column) {
        if (is_block_format(options.format)) {
            return read_block_element(l1, options.format, row, column);
        }
        const size_t size = element_bytes(options.format);
        uint32_t bits = 0;
        std::memcpy(&bits, l1 + l1_offset(row, column, size, options.row_stride_bytes), size);
        if (options.format == DataFormat::Float16_b) {
            return bits << kBf16Shift;
        }
        return options.format == DataFormat::Float32 ? bits & precision_mask(options.precision) : bits;
    });
}

void transpose(const Tile& in, Transpose kind, Tile& out) {
    generate(out, [&](uint32_t row, uint32_t column) {
        // The bits of a row or column number that change places.
        const uint32_t swapped =
            (kind != Transpose::WithinFaces ? kFaceSide : 0) | (kind != Transpose::Faces ? kFaceSide - 1 : 0);
        return in.at((row & ~swapped) | (column & swapped), (column & ~swapped) | (row & swapped));
    });
}

void broadcast(const Tile& in, Broadcast kind, Tile& out) {
    generate(out, [&](uint32_t row, uint32_t column) {
        return in.at(kind == Broadcast::Row || kind == Broadcast::Scalar ? 0 : row,
                     kind == Broadcast::Column || kind == Broadcast::Scalar ? 0 : column);
    });
}

void move(const Tile& in, Precision precision, Tile& out) {
    generate(out, [&](uint32_t row, uint32_t column) {
        const uint32_t bits = in.at(row, column);
        return exponent_of(bits) == 0 ? 0 : bits & precision_mask(precision);
    });
}

}  // namespace tilefuse::arithmetic::scalar
