// The matrix unit, in integers. docs/arithmetic.md states the rules.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "emulator/arithmetic/float_bits.h"
#include "emulator/arithmetic/scalar/scalar.h"

namespace tilefuse::arithmetic::scalar {
namespace {

/// The number `value` x 2^(exponent - kExponentBias - kProductFractionBits).
struct Term {
    int exponent = 0;
    int32_t value = 0;
};

/// value / 2^shift to the nearest integer, ties towards plus infinity.
int32_t round_up(int32_t value, int shift) { return ((2 * value >> std::min(shift, 31)) + 1) >> 1; }

/// The same with ties away from zero.
int32_t round_away(int32_t value, int shift) { return (value < 0 ? -1 : 1) * round_up(std::abs(value), shift); }

/// The signed significand with `fraction_bits` after the point. A zero exponent reads as zero.
int32_t significand(uint32_t bits, int fraction_bits) {
    if (exponent_of(bits) == 0) {
        return 0;
    }
    const uint32_t magnitude = ((bits & kMantissaMask) | kHiddenBit) >> (kMantissaBits - fraction_bits);
    return ((bits & kSignBit) != 0 ? -1 : 1) * static_cast<int32_t>(magnitude);
}

/// What a multiplier sees of an operand in one phase.
struct Factor {
    int exponent;
    int32_t slice;
};

/// The first `width` bits of the significand, or the next `width`. A zero's product can never set a group's exponent.
Factor factor(uint32_t bits, int width, bool low) {
    constexpr int kExponentOfZero = -kMaxExponent;
    const int32_t both = significand(bits & precision_mask(Precision::Tf32), 2 * width - 1);
    const int exponent = exponent_of(bits) == 0 ? kExponentOfZero : exponent_of(bits);
    return low ? Factor{exponent - width, both % (1 << width)} : Factor{exponent, both / (1 << width)};
}

Factor src_a_factor(uint32_t bits, uint32_t phase) { return factor(bits, kSrcASliceBits, takes_low_src_a(phase)); }
Factor src_b_factor(uint32_t bits, uint32_t phase) { return factor(bits, kSrcBSliceBits, takes_low_src_b(phase)); }

Term multiply(Factor src_a, Factor src_b) {
    return {src_a.exponent + src_b.exponent - kExponentBias, src_a.slice * src_b.slice};
}

/// Rounds each term at the largest exponent and adds them. The sum underflows to zero.
template <size_t Count>
Term sum_group(const std::array<Term, Count>& terms) {
    Term sum;
    for (const Term& term : terms) {
        sum.exponent = std::max(sum.exponent, term.exponent);
    }
    for (const Term& term : terms) {
        sum.value += round_away(term.value, sum.exponent - term.exponent);
    }
    return sum.exponent > 0 ? sum : Term{};
}

/// The float nearest to total x 2^(exponent - kExponentBias - kMantissaBits), ties away from zero.
uint32_t encode(int32_t total, int exponent, int mantissa_bits) {
    if (total == 0) {
        return 0;
    }
    const int32_t magnitude = std::abs(total);
    const int top_bit = static_cast<int>(std::bit_width(static_cast<uint32_t>(magnitude))) - 1;
    int32_t rounded =
        top_bit > mantissa_bits ? round_up(magnitude, top_bit - mantissa_bits) : magnitude << (mantissa_bits - top_bit);
    exponent += top_bit - kMantissaBits;
    if (rounded == 2 << mantissa_bits) {
        rounded /= 2;
        ++exponent;
    }
    if (exponent <= 0) {
        return 0;
    }
    const uint32_t sign = total < 0 ? kSignBit : 0;
    if (exponent >= kMaxExponent) {
        return sign | kInfinity;
    }
    const uint32_t mantissa = static_cast<uint32_t>(rounded) << (kMantissaBits - mantissa_bits);
    return sign | static_cast<uint32_t>(exponent) << kMantissaBits | (mantissa & kMantissaMask);
}

/// The last stage of every instruction: DEST plus two group sums.
uint32_t accumulate(uint32_t dest, Term first, Term second, DestWidth width) {
    const bool is_wide = width == DestWidth::k32Bit;
    const int fraction_bits = is_wide ? kMantissaBits : kProductFractionBits;
    const int exponent = std::max({first.exponent, second.exponent, exponent_of(dest)});
    const int32_t scale = 1 << (fraction_bits - kProductFractionBits);
    const int32_t total = round_up(first.value * scale, exponent - first.exponent) +
                          round_up(second.value * scale, exponent - second.exponent) +
                          round_away(significand(dest, fraction_bits), exponent - exponent_of(dest));
    if (width == DestWidth::kFp16) {
        return to_fp16(encode(total, exponent + kMantissaBits - fraction_bits, kTf32MantissaBits));
    }
    return encode(total, exponent + kMantissaBits - fraction_bits, is_wide ? kMantissaBits : kBf16MantissaBits);
}

/// The 16 factors that one instruction takes from a column of SrcA or a row of SrcB.
using Factors = std::array<Factor, kFaceSide>;

Factors src_a_column(const uint32_t* top, uint32_t phase) {
    Factors factors;
    for (size_t index = 0; index < kFaceSide; ++index) {
        factors[index] = src_a_factor(top[index * kTileSide], phase);
    }
    return factors;
}

Factors src_b_row(const uint32_t* first, uint32_t phase) {
    Factors factors;
    for (size_t index = 0; index < kFaceSide; ++index) {
        factors[index] = src_b_factor(first[index], phase);
    }
    return factors;
}

/// One instruction's work for one element.
uint32_t add_products(uint32_t dest, const Factors& src_a, const Factors& src_b, DestWidth width) {
    const auto group_from = [&](size_t first) {
        std::array<Term, kGroupSize> products;
        for (size_t index = 0; index < kGroupSize; ++index) {
            products[index] = multiply(src_a[first + index], src_b[first + index]);
        }
        return sum_group(products);
    };
    return accumulate(dest, group_from(0), group_from(kGroupSize), width);
}

uint32_t combine(uint32_t src_a, uint32_t src_b, const ElementwiseOptions& options, uint32_t dest) {
    if (options.operation == Elementwise::Multiply) {
        for (uint32_t phase = 0; phase < phase_count(options.matrix.fidelity); ++phase) {
            const Term product = multiply(src_a_factor(src_a, phase), src_b_factor(src_b, phase));
            dest = accumulate(dest, sum_group(std::array{product}), {}, options.matrix.dest);
        }
        return dest;
    }
    const auto term = [](uint32_t bits) { return Term{exponent_of(bits), significand(bits, kProductFractionBits)}; };
    const uint32_t flip = options.operation == Elementwise::Subtract ? kSignBit : 0;
    return accumulate(dest, sum_group(std::array{term(src_a), term(src_b ^ flip)}), {}, options.matrix.dest);
}

/// A value times the scaler's power of two, as a number that sorts as the chip does: its magnitude is the sum of the
/// two biased exponents followed by the mantissa, and a negative value is the complement of that.
int64_t sort_key(uint32_t bits, int scaler_exponent) {
    const int64_t magnitude = (bits & kMagnitudeMask) + (int64_t{scaler_exponent} << kMantissaBits);
    return (bits & kSignBit) != 0 ? ~magnitude : magnitude;
}

uint32_t column_maximum(uint32_t dest, const uint32_t* column, const uint32_t* scaler_row, DestWidth width) {
    int64_t best = sort_key(dest, kExponentBias);
    for (size_t row = 0; row < kFaceSide; ++row) {
        const uint32_t bits = column[row * kTileSide];
        // A zero in the scaler leaves that row out.
        if (const int scaler_exponent = exponent_of(scaler_row[row]); scaler_exponent != 0) {
            best = std::max(best, exponent_of(bits) == 0 ? 0 : sort_key(bits, scaler_exponent));
        }
    }
    if (best == 0) {
        return 0;
    }
    // The exponent wraps round if the scaler takes it out of range.
    const auto magnitude = static_cast<uint32_t>((best < 0 ? ~best : best) - (kExponentBias << kMantissaBits));
    const uint32_t kept = precision_mask(width == DestWidth::k16Bit ? Precision::Bf16 : Precision::Tf32);
    return ((best < 0 ? kSignBit : 0) | (magnitude & kMagnitudeMask)) & kept;
}

}  // namespace

void matmul(const MatmulOperand& left, const MatmulOperand& right, MatrixOptions options, const Tile& held,
            Tile& dest) {
    Tile src_a;
    Tile src_b;
    unpack(right.source.bytes, right.source.options, src_a);
    unpack(left.source.bytes, left.source.options, src_b);
    dest = held;
    for (uint32_t phase = 0; phase < phase_count(options.fidelity); ++phase) {
        for (size_t inner = 0; inner < kTileSide; inner += kFaceSide) {
            std::array<Factors, kTileSide> columns;
            for (size_t column = 0; column < kTileSide; ++column) {
                columns[column] = src_a_column(&src_a.bits[inner * kTileSide + column], phase);
            }
            for (size_t row = 0; row < kTileSide; ++row) {
                const Factors factors = src_b_row(&src_b.bits[row * kTileSide + inner], phase);
                for (size_t column = 0; column < kTileSide; ++column) {
                    dest.at(row, column) = add_products(dest.at(row, column), columns[column], factors, options.dest);
                }
            }
        }
    }
}

void elementwise(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest) {
    Tile spread;
    broadcast(src_b, options.broadcast, spread);
    for (size_t index = 0; index < kTileElements; ++index) {
        dest.bits[index] =
            combine(src_a.bits[index], spread.bits[index], options, options.accumulate ? dest.bits[index] : 0);
    }
}

void pool_face(const uint32_t* face, const uint32_t* scaler_row, const ReduceOptions& options, FaceRow& running) {
    for (size_t column = 0; column < kFaceSide; ++column) {
        uint32_t& result = running.bits[column];
        if (options.pool == Pool::Max) {
            result = column_maximum(result, face + column, scaler_row, options.matrix.dest);
            continue;
        }
        for (uint32_t phase = 0; phase < phase_count(options.matrix.fidelity); ++phase) {
            result = add_products(result, src_a_column(face + column, phase), src_b_row(scaler_row, phase),
                                  options.matrix.dest);
        }
    }
}

}  // namespace tilefuse::arithmetic::scalar
