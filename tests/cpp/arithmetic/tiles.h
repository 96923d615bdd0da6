// Seeded tiles for the arithmetic tests, and an element-by-element comparison.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <string>

#include "emulator/arithmetic/arithmetic.h"
#include "emulator/arithmetic/float_bits.h"

namespace tilefuse::arithmetic {

inline constexpr std::array kFidelities = {MathFidelity::LoFi, MathFidelity::HiFi2, MathFidelity::HiFi3,
                                           MathFidelity::HiFi4};
inline constexpr std::array kWidths = {DestWidth::k16Bit, DestWidth::k32Bit};

inline uint32_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }
inline float float_of(uint32_t bits) { return std::bit_cast<float>(bits); }

inline Tile filled(float value) {
    Tile tile;
    tile.bits.fill(bits_of(value));
    return tile;
}

inline testing::AssertionResult same_bits(const Tile& actual, const Tile& expected) {
    for (size_t index = 0; index < kTileElements; ++index) {
        if (actual.bits[index] != expected.bits[index]) {
            return testing::AssertionFailure()
                   << fmt::format("element ({}, {}) is {:08x}, expected {:08x}", index / kTileSide, index % kTileSide,
                                  actual.bits[index], expected.bits[index]);
        }
    }
    return testing::AssertionSuccess();
}

inline void multiply_tiles(const Target& target, const Tile& left, const Tile& right, MatrixOptions options,
                           Tile& dest) {
    MatmulOperand left_operand;
    MatmulOperand right_operand;
    left_operand.source = as_packed(left);
    right_operand.source = as_packed(right);
    target.prepare_left(left_operand, options.fidelity);
    target.prepare_right(right_operand, options.fidelity);
    target.matmul(left_operand, right_operand, options, dest, dest);
}

/// Draws tiles that differ in the ways that send the SIMD code down its different paths.
class TileSource {
public:
    explicit TileSource(uint32_t seed) : engine_(seed) {}

    uint32_t below(uint32_t bound) { return static_cast<uint32_t>(engine_() % bound); }
    bool one_in(uint32_t count) { return below(count) == 0; }

    template <class Choice>
    Choice one_of(std::initializer_list<Choice> choices) {
        return choices.begin()[below(static_cast<uint32_t>(choices.size()))];
    }

    /// A biased exponent: mostly near that of 1, sometimes anywhere.
    int typical_exponent() {
        return static_cast<int>(one_in(3) ? below(kMaxExponent + 1) : kExponentBias - 8 + below(16));
    }

    /// Floats whose exponents lie at or some way below `exponent`.
    Tile floats(Precision precision, int exponent) {
        const auto spread = one_of<uint32_t>({1, 2, 4, 4, 8, 16, 40, 256});
        const auto zero_percent = one_of<uint32_t>({0, 0, 0, 5, 50, 90});
        const auto special_per_mille = one_of<uint32_t>({0, 0, 0, 0, 2, 100});
        // Few mantissa bits make ties and cancellations common; all ones make carries common.
        const auto kept = one_of<uint32_t>({~0U, ~0U, ~0U, leading_mask(0), leading_mask(2), leading_mask(2) | 3});
        const auto forced = one_of<uint32_t>({0, 0, 0, 0, kSignBit, kMantissaMask - 3});
        Tile tile;
        for (uint32_t& bits : tile.bits) {
            const int own = std::clamp(exponent - static_cast<int>(below(spread)), 0, kMaxExponent);
            bits = ((static_cast<uint32_t>(engine_()) & kept & ~kExponentMask) | forced | own << kMantissaBits);
            if (below(100) < zero_percent) {
                bits = 0;
            } else if (below(1000) < special_per_mille) {
                bits = special();
            }
            bits &= precision_mask(precision);
        }
        vary_structure(tile, precision);
        return tile;
    }

    Tile floats(Precision precision) { return floats(precision, typical_exponent()); }

    /// Ordinary values whose size differs by up to 2^drift between blocks of 8x8, all of one sign in some tiles.
    Tile activations(Precision precision, uint32_t drift) {
        const uint32_t spread = one_of<uint32_t>({1, 2, 5});
        const uint32_t kept = one_of({~kExponentMask, kMantissaMask}) & precision_mask(precision);
        const uint32_t forced = one_of<uint32_t>({0, leading_mask(2) & kMantissaMask});
        drift = below(drift) + 1;
        std::array<uint32_t, kGroups * kGroups> tops{};
        std::ranges::generate(tops, [&] { return kExponentBias + (one_in(3) ? below(drift) : 0); });
        Tile tile;
        for (size_t index = 0; index < kTileElements; ++index) {
            const uint32_t top = tops[index / kTileSide / kGroupSize * kGroups + index % kTileSide / kGroupSize];
            tile.bits[index] =
                (static_cast<uint32_t>(engine_()) & kept) | forced | (top - below(spread)) << kMantissaBits;
        }
        return tile;
    }

    /// What DEST may hold before an operation whose results are near 2^exponent.
    Tile dest(DestWidth width, int exponent) {
        const int offset = static_cast<int>(below(one_of<uint32_t>({10, 10, 40}))) - 4;
        return one_in(5) ? Tile{}
                         : floats(width == DestWidth::k32Bit ? Precision::Fp32 : Precision::Bf16, exponent + offset);
    }

private:
    uint32_t special() {
        return (one_in(2) ? kSignBit : 0) |
               one_of<uint32_t>({0, kMantissaMask, kHiddenBit, kInfinity - 1, kInfinity, kQuietNan, kMagnitudeMask});
    }

    /// Padding, as kernels meet it: rows or columns from some point on are zero, poison, or copies of one row.
    void vary_structure(Tile& tile, Precision precision) {
        const uint32_t first_row = one_in(4) ? below(kTileSide) : kTileSide;
        const uint32_t first_column = one_in(6) ? below(kTileSide) : kTileSide;
        const uint32_t padding = one_in(2) ? 0 : kPoisonWord & precision_mask(precision);
        const bool copies = one_in(3);
        for (uint32_t row = 0; row < kTileSide; ++row) {
            for (uint32_t column = row < first_row ? first_column : 0; column < kTileSide; ++column) {
                tile.at(row, column) = copies ? tile.at(std::min(row, first_row), column) : padding;
            }
        }
    }

    std::mt19937 engine_;
};

/// A test that runs once on each target of the host.
class OnEveryTarget : public testing::TestWithParam<const Target*> {
protected:
    static const Target& target() { return *GetParam(); }
};

inline std::string target_name(const testing::TestParamInfo<const Target*>& info) {
    return std::string(info.param->name);
}

}  // namespace tilefuse::arithmetic
