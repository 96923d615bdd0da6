// What is worked out once for each operand of a tile product: its slices as floats, and its exponents as codes.
#if defined(TILEFUSE_SIMD_MATMUL_OPERAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#undef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#endif

#include <cstring>

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/float_unit-inl.h"
#include "emulator/arithmetic/simd/matmul_narrow-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

// Words of `MatmulOperand::prepared`. The slices are row-major, and a low slice is scaled up to the size of a high one,
// so that all phases of a group round with the same rounder.
inline constexpr size_t kHighSlices = 0;
inline constexpr size_t kLowSlices = kHighSlices + kTileElements;
/// Left: one word an element, with its code in both halves. Right: one word for two elements, a vector apart.
inline constexpr size_t kCodes = kLowSlices + kTileElements;
/// Left only: one bit for each row that equals the row above it.
inline constexpr size_t kRepeatedRows = kCodes + kTileElements;
/// Right only: whether its columns are alike after the first.
inline constexpr size_t kIsNarrow = kRepeatedRows + 1;
static_assert(kIsNarrow < MatmulOperand::kPreparedWords);

// A code is an exponent in 16 bits, offset so that the saturated sum of two codes is the upper half of the rounder for
// their product. The largest such sum in a group is then that group's rounder, or negative if the group is all zeros.
inline constexpr hn::Repartition<int16_t, decltype(kInts)> kCodeLanes;
using Codes = hn::Vec<hn::Repartition<int16_t, decltype(kInts)>>;

inline constexpr int kCodeStep = 1 << kBf16MantissaBits;

/// The upper half of the rounder for products near 2^power.
constexpr int rounder_code(int power) { return (power + kExponentBias + kRounderPlaces) * kCodeStep + kCodeStep / 2; }

inline constexpr int kCodeOffset = rounder_code(0) / 2 - kExponentBias * kCodeStep;
inline constexpr int kZeroCode = INT16_MIN;
/// Products in this range, and all that follows from them, are far from the ends of the host's floats.
inline constexpr int kLowestPower = -70;
inline constexpr int kHighestPower = 40;
/// No float holds a value of exponent 255. Its code takes a product with anything but zero out of that range.
inline constexpr int kBeyondFloatsCode = 250 * kCodeStep;
static_assert(kBeyondFloatsCode + kCodeStep + kCodeOffset > rounder_code(kHighestPower));

HWY_INLINE Codes codes(int value) { return hn::Set(kCodeLanes, static_cast<int16_t>(value)); }
HWY_INLINE Codes as_codes(Ints words) { return hn::BitCast(kCodeLanes, words); }
HWY_INLINE Ints as_ints(Codes pairs) { return hn::BitCast(kInts, pairs); }

/// The upper halves of two vectors in one.
HWY_INLINE Codes upper_halves(Ints first, Ints second) {
    return hn::OddEven(as_codes(second), as_codes(hn::ShiftRight<kBf16Shift>(first)));
}

/// Undoes `upper_halves`, but leaves the second vector's lower halves arbitrary.
HWY_INLINE Ints widen(Codes pairs, size_t which) {
    return which == 0 ? hn::ShiftLeft<kBf16Shift>(as_ints(pairs)) : as_ints(pairs);
}

enum class Side : uint8_t { Left, Right };

/// Prepares a tile, and says whether that holds. Without `kAnyValue` it is quicker, but fails on exponents 0 and 255.
template <Side kSide, bool kAnyValue>
bool prepare_values(MatmulOperand& operand, bool needs_low) {
    constexpr int kFieldOfMax = kMaxExponent * kCodeStep;
    uint32_t* HWY_RESTRICT prepared = operand.prepared.data();
    Codes lowest = codes(INT16_MAX);
    for (size_t index = 0; index < kTileElements; index += size_t{2} * kLanes) {
        const std::array bits = {load(&operand.values.bits[index]), load(&operand.values.bits[index + kLanes])};
        const Codes fields = upper_halves(bits[0], bits[1]) & codes(kFieldOfMax);
        Codes pairs = fields + codes(kCodeOffset);
        if constexpr (kAnyValue) {
            pairs = hn::IfThenElse(fields == codes(kFieldOfMax), codes(kBeyondFloatsCode), pairs);
            pairs = hn::IfThenElse(fields == codes(0), codes(kZeroCode), pairs);
        } else {
            lowest = hn::Min(lowest, fields + codes(kCodeStep));  // Exponent 255 wraps round.
        }
        if constexpr (kSide == Side::Right) {
            store(as_ints(pairs), prepared + kCodes + index / 2);
        } else {
            store(as_ints(upper_halves(widen(pairs, 0), widen(pairs, 0))), prepared + kCodes + index);
            store(as_ints(upper_halves(widen(pairs, 1), widen(pairs, 1))), prepared + kCodes + index + kLanes);
        }
        HWY_UNROLL(2)
        for (size_t which = 0; which < 2; ++which) {
            Ints usable = bits[which];
            if constexpr (kAnyValue) {
                usable = hn::IfThenElseZero(exponent_field(usable + ints(kHiddenBit)) > ints(kHiddenBit), usable);
            }
            constexpr float kNudge = kSide == Side::Left ? kNudgeAway : 1.0F;
            constexpr float kLowScale = 1 << (kSide == Side::Left ? kSrcBSliceBits : kSrcASliceBits);
            const Slices slices = kSide == Side::Left ? slice_src_b(usable) : slice_src_a(usable);
            const Floats high = kSide == Side::Left ? slices.high * floats(kNudge) : slices.high;
            store(as_ints(high), prepared + kHighSlices + index + which * kLanes);
            if (needs_low) {
                store(as_ints(slices.low * floats(kLowScale * kNudge)), prepared + kLowSlices + index + which * kLanes);
            }
        }
    }
    return hn::AllTrue(kCodeLanes, lowest > codes(kCodeStep));
}

template <Side kSide>
void prepare(MatmulOperand& operand, bool needs_low) {
    const DefaultFloatEnvironment environment;
    if (!prepare_values<kSide, false>(operand, needs_low)) {
        prepare_values<kSide, true>(operand, needs_low);
    }
}

HWY_INLINE bool repeats_row_above(const Tile& tile, size_t row) {
    const uint32_t* words = &tile.bits[row * kTileSide];
    return *words == *(words - kTileSide) && std::memcmp(words, words - kTileSide, kTileSide * sizeof(*words)) == 0;
}

inline void prepare_left(MatmulOperand& left, MathFidelity fidelity) {
    prepare<Side::Left>(left, fidelity >= MathFidelity::HiFi3);
    uint32_t repeated = 0;
    for (uint32_t row = 1; row < kTileSide; ++row) {
        if (HWY_UNLIKELY(repeats_row_above(left.values, row))) {
            repeated |= 1U << row;
        }
    }
    left.prepared[kRepeatedRows] = repeated;
}

inline void prepare_right(MatmulOperand& right, MathFidelity fidelity) {
    prepare<Side::Right>(right, fidelity >= MathFidelity::HiFi2);
    right.prepared[kIsNarrow] = columns_are_alike(right.values, 1) ? 1 : 0;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
