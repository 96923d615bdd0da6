// What is worked out once for each operand of a tile product: its slices as floats, and its exponents as codes.
#if defined(TILEFUSE_SIMD_MATMUL_OPERAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#undef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#endif

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/matmul_codes-inl.h"
#include "emulator/arithmetic/simd/matmul_narrow-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

// Words of `MatmulOperand::prepared`. The slices are row-major, and NaN for a value that is too large for the floats.
inline constexpr size_t kHighSlices = 0;
inline constexpr size_t kLowSlices = kHighSlices + kTileElements;
/// One word for two elements: on the left they are a row apart, on the right a vector.
inline constexpr size_t kCodes = kLowSlices + kTileElements;
/// The smallest biased exponent other than 0.
inline constexpr size_t kSmallestExponent = kCodes + kTileElements / kQuadSide;
/// Left only: one bit for each row that equals the row above it.
inline constexpr size_t kRepeatedRows = kSmallestExponent + 1;
/// Right only: whether its columns are alike after the first.
inline constexpr size_t kIsNarrow = kRepeatedRows + 1;
static_assert(kIsNarrow < MatmulOperand::kPreparedWords);

inline HWY_NOINLINE void mark_large_values(MatmulOperand& operand) {
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        const IntMask is_large = exponents_of(load(&operand.values.bits[index])) > ints(kLargestExponent);
        for (uint32_t* slices : {&operand.prepared[kHighSlices + index], &operand.prepared[kLowSlices + index]}) {
            store(hn::IfThenElse(is_large, ints(kQuietNan), load(slices)), slices);
        }
    }
}

template <Side kSide, bool kNeedsLow>
void prepare(MatmulOperand& operand) {
    constexpr bool kIsLeft = kSide == Side::Left;
    constexpr size_t kApart = kIsLeft ? kTileSide : kLanes;
    const DefaultFloatEnvironment environment;
    const uint32_t* HWY_RESTRICT values = operand.values.bits.data();
    uint32_t* HWY_RESTRICT prepared = operand.prepared.data();
    const auto keep = [&](Floats slices, size_t word)
                          HWY_ATTR { store(as_ints(kIsLeft ? slices * floats(kNudgeAway) : slices), prepared + word); };
    Codes largest = codes(0);
    Codes below_smallest = codes(UINT8_MAX - 1);  // Less one, a zero is the largest of all.
    for (size_t rows = 0; rows < kTileElements; rows += kQuadSide * kTileSide) {
        HWY_UNROLL(8)
        for (size_t word = 0; word < kTileSide; word += kLanes) {
            const size_t first = rows + (kIsLeft ? word : kQuadSide * word);
            const std::array bits = {load_once(values + first), load_once(values + first + kApart)};
            const Codes exponents = exponents_in_quad<kSide>(bits[0], bits[1]);
            largest = hn::Max(largest, exponents);
            below_smallest = hn::Min(below_smallest, exponents - codes(1));
            store(as_ints(kIsLeft ? exponents : hn::SaturatedSub(codes(kCodeBase), exponents)),
                  prepared + kCodes + rows / kQuadSide + word);
            HWY_UNROLL(2)
            for (size_t which = 0; which < kQuadSide; ++which) {
                const Slices slices = kIsLeft ? slice_src_b(bits[which]) : slice_src_a(bits[which]);
                keep(slices.high, kHighSlices + first + which * kApart);
                if constexpr (kNeedsLow) {
                    keep(slices.low, kLowSlices + first + which * kApart);
                }
            }
        }
    }
    // A lane's first and last byte are its two elements.
    const Ints smallest = hn::Min(as_ints(below_smallest) & ints(UINT8_MAX),
                                  hn::BitCast(kInts, hn::ShiftRight<24>(hn::BitCast(kUnsigned, below_smallest))));
    prepared[kSmallestExponent] = hn::GetLane(hn::MinOfLanes(kInts, smallest)) + 1;
    if (HWY_UNLIKELY(!hn::AllTrue(kInts, is_zero(as_ints(hn::SaturatedSub(largest, codes(kLargestExponent))))))) {
        mark_large_values(operand);
    }
}

/// Whether the code 0 may stand for a product that is tiny, and not only for zero.
inline bool products_may_vanish(const MatmulOperand& left, const MatmulOperand& right) {
    return left.prepared[kSmallestExponent] + right.prepared[kSmallestExponent] <= kCodeBase;
}

HWY_INLINE bool repeats_row_above(const Tile& tile, size_t row) {
    const uint32_t* words = &tile.bits[row * kTileSide];
    if (HWY_LIKELY(*words != *(words - kTileSide))) {
        return false;
    }
    Ints differences = hn::Zero(kInts);
    HWY_UNROLL(8)
    for (size_t column = 0; column < kTileSide; column += kLanes) {
        differences |= load(words + column) ^ load(words + column - kTileSide);
    }
    return hn::AllTrue(kInts, is_zero(differences));
}

inline void prepare_left(MatmulOperand& left, MathFidelity fidelity) {
    (fidelity >= MathFidelity::HiFi3 ? prepare<Side::Left, true> : prepare<Side::Left, false>)(left);
    uint32_t repeated = 0;
    HWY_UNROLL(31)
    for (uint32_t row = 1; row < kTileSide; ++row) {
        repeated |= repeats_row_above(left.values, row) ? 1U << row : 0;
    }
    left.prepared[kRepeatedRows] = repeated;
}

inline void prepare_right(MatmulOperand& right, MathFidelity fidelity) {
    (fidelity >= MathFidelity::HiFi2 ? prepare<Side::Right, true> : prepare<Side::Right, false>)(right);
    right.prepared[kIsNarrow] = columns_are_alike(right.values, 1) ? 1 : 0;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
