// The packer: edge mask, early conversion, ReLU, then the late conversion or accumulation into L1.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "emulator/arithmetic/float_bits.h"
#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/l1_layout.h"
#include "emulator/arithmetic/scalar/scalar.h"

namespace tilefuse::arithmetic::scalar {
namespace {

uint32_t nan_to_infinity(uint32_t bits) { return (bits & kSignBit) | std::min(bits & kMagnitudeMask, kInfinity); }

uint32_t flush_to_positive_zero(uint32_t bits) { return exponent_of(bits) == 0 ? 0 : bits; }

uint32_t flush_keeping_sign(uint32_t bits) { return exponent_of(bits) == 0 ? bits & kSignBit : bits; }

uint32_t round_away(uint32_t bits, int mantissa_bits) {
    const uint32_t half = 1U << (kMantissaBits - mantissa_bits - 1);
    return flush_to_positive_zero((nan_to_infinity(bits) + half) & leading_mask(mantissa_bits));
}

uint32_t convert_early(uint32_t bits, const PackOptions& options) {
    if (!is_float_format(options.format)) {
        return bits;
    }
    if (options.dest == DestWidth::k16Bit) {
        bits = round_away(bits & leading_mask(kBf16MantissaBits), kBf16MantissaBits);
    }
    if (options.format == DataFormat::Float16_b) {
        return round_away(bits, kBf16MantissaBits);
    }
    return is_block_format(options.format) && !options.bfp8_pack_precise ? round_away(bits, kBlockFractionBits) : bits;
}

uint32_t apply_relu(uint32_t bits, const PackOptions& options) {
    if (options.relu == Relu::None) {
        return bits;
    }
    if ((bits & kSignBit) != 0 || (options.relu == Relu::MinThreshold && bits <= options.relu_threshold)) {
        return 0;
    }
    const bool is_above = (bits & precision_mask(Precision::Tf32)) > options.relu_threshold;
    return options.relu == Relu::MaxThreshold && is_above ? options.relu_threshold : bits;
}

uint32_t add_floats(uint32_t left, uint32_t right) {
    const float sum = std::bit_cast<float>(flush_keeping_sign(left)) + std::bit_cast<float>(flush_keeping_sign(right));
    return std::isnan(sum) ? kQuietNan : flush_keeping_sign(std::bit_cast<uint32_t>(sum));
}

/// What the packer writes over the element `held`.
uint32_t convert_late(uint32_t bits, uint32_t held, const PackOptions& options) {
    switch (options.format) {
        case DataFormat::Float32:
            return options.accumulate ? add_floats(held, bits) : bits;
        case DataFormat::Float16_b:
            if (!options.accumulate) {
                return bits >> kBf16Shift;
            }
            held <<= kBf16Shift;
            // A NaN in L1 counts as a huge number, so only an infinity outweighs it.
            if (nan_to_infinity(held) != held) {
                return (exponent_of(bits) == kMaxExponent ? bits : nan_to_infinity(held)) >> kBf16Shift;
            }
            return to_bfloat16(std::bit_cast<float>(add_floats(held, bits)));
        case DataFormat::UInt8:
            return std::clamp<int32_t>(static_cast<int32_t>(bits), 0, UINT8_MAX);
        default:
            return options.accumulate ? held + bits : bits;
    }
}

void write_plain(const FaceRow& values, const PackOptions& options, std::byte* first) {
    const size_t size = element_bytes(options.format);
    for (size_t index = 0; index < kFaceSide; ++index) {
        uint32_t held = 0;
        std::memcpy(&held, first + index * size, size);
        const uint32_t element = convert_late(values.bits[index], held, options);
        std::memcpy(first + index * size, &element, size);
    }
}

/// The value cut to bf16, and then rounded to seven bits under the shared exponent.
uint32_t block_magnitude(uint32_t bits, int shared_exponent) {
    const int shift = shared_exponent - exponent_of(bits);
    if (exponent_of(bits) == 0 || shift > kBf16MantissaBits) {
        return 0;
    }
    const uint32_t significand = ((bits & kMantissaMask) | kHiddenBit) >> kBf16Shift;
    return std::min(((significand >> shift) + 1) / 2, kBlockMagnitudeMask);
}

void write_block(const FaceRow& values, DataFormat format, size_t block, std::byte* l1) {
    const int shared_exponent = exponent_of(std::ranges::max(values.bits, {}, exponent_of));
    l1[block] = static_cast<std::byte>(shared_exponent);
    const uint32_t width = element_bits(format);
    const size_t block_bytes = kFaceSide * width / 8;
    std::byte* first = l1 + kTileExponentBytes + block * block_bytes;
    std::fill_n(first, block_bytes, std::byte{0});
    for (uint32_t index = 0; index < kFaceSide; ++index) {
        uint32_t element = block_magnitude(values.bits[index], shared_exponent) >> (8 - width);
        // A signed zero would unpack as minus infinity.
        if (element != 0 && (values.bits[index] & kSignBit) != 0) {
            element |= 1U << (width - 1);
        }
        first[index * width / 8] |= static_cast<std::byte>(element << (index * width % 8));
    }
}

}  // namespace

void pack(const Tile& dest, const PackOptions& options, std::byte* l1) {
    const DefaultFloatEnvironment environment;
    for (uint32_t row = 0; row < kTileSide; ++row) {
        for (uint32_t left = 0; left < kTileSide; left += kFaceSide) {
            FaceRow values{};
            for (uint32_t index = 0; index < kFaceSide; ++index) {
                if (keeps(options.edge_mask, row, left + index)) {
                    values.bits[index] = apply_relu(convert_early(dest.at(row, left + index), options), options);
                }
            }
            if (is_block_format(options.format)) {
                write_block(values, options.format, shared_exponent_offset(row, left), l1);
            } else {
                const size_t offset = l1_offset(row, left, element_bytes(options.format), options.row_stride_bytes);
                write_plain(values, options, l1 + offset);
            }
        }
    }
}

}  // namespace tilefuse::arithmetic::scalar
