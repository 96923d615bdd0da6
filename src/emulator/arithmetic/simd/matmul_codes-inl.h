// The exponents of products as bytes, so that one vector compares those of four vectors of products.
#if defined(TILEFUSE_SIMD_MATMUL_CODES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_CODES_INL_H
#undef TILEFUSE_SIMD_MATMUL_CODES_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_CODES_INL_H
#endif

#include <array>

#include "emulator/arithmetic/simd/float_unit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

// A left element's code is its biased exponent, and a right element's is kCodeBase less its own. Their saturated
// difference is the code of their product: its power of two less kVanishingPower, or 0 for a product of zero.
inline constexpr int kVanishingPower = -64;
inline constexpr int kCodeBase = 2 * kExponentBias + kVanishingPower;
/// The largest biased exponent of an operand that the floats take. Times that, a denormal still rounds to nothing.
inline constexpr int kLargestExponent = kExponentBias + 33;
inline constexpr int kLargestCode = 2 * kLargestExponent - kCodeBase;
static_assert(kLargestExponent <= kCodeBase && kCodeBase <= UINT8_MAX);

inline constexpr hn::Repartition<uint8_t, decltype(kInts)> kCodeLanes;
inline constexpr hn::Repartition<uint16_t, decltype(kInts)> kHalfLanes;

/// The codes of a *quad*: two neighbouring vectors in each of two rows, which are a lane's four bytes in that order.
using Codes = hn::Vec<hn::Repartition<uint8_t, decltype(kInts)>>;
inline constexpr size_t kQuadSide = 2;
inline constexpr size_t kQuadVectors = kQuadSide * kQuadSide;

HWY_INLINE Codes codes(int value) { return hn::Set(kCodeLanes, static_cast<uint8_t>(value)); }
HWY_INLINE Codes as_codes(Ints words) { return hn::BitCast(kCodeLanes, words); }
HWY_INLINE Ints as_ints(Codes quad) { return hn::BitCast(kInts, quad); }

enum class Side : uint8_t { Left, Right };

/// The biased exponents of an operand's two vectors, each in both places of a quad that it takes part in.
template <Side kSide>
HWY_INLINE Codes exponents_in_quad(Ints first, Ints second) {
    constexpr int32_t kPlaces = kSide == Side::Left ? 0x03030101 : 0x03010301;
    constexpr int32_t kNextLane = 0x04040404;
    const auto halves =
        hn::OddEven(hn::BitCast(kHalfLanes, second), hn::BitCast(kHalfLanes, hn::ShiftRight<kBf16Shift>(first)));
    alignas(16) static constexpr std::array<int32_t, 4> kBytes = {kPlaces, kPlaces + kNextLane, kPlaces + 2 * kNextLane,
                                                                  kPlaces + 3 * kNextLane};
    return hn::TableLookupBytes(hn::BitCast(kCodeLanes, halves + halves),
                                as_codes(hn::LoadDup128(kInts, kBytes.data())));
}

/// For each vector of a quad, `factor` times the power of two that its codes stand for. The factor has at most 8 bits.
/// Unless `kExact`, the result is up to 1/128 too large.
template <bool kExact>
HWY_INLINE std::array<Floats, kQuadVectors> powers_of(Codes quad, float factor) {
    const uint32_t of_zero = std::bit_cast<uint32_t>(factor * power_of_two(kVanishingPower)) >> kBf16Shift;
    const auto doubled = hn::Set(kHalfLanes, static_cast<uint16_t>(2 * of_zero));
    const auto halves = hn::BitCast(kHalfLanes, quad);
    // The mean takes a code from the upper byte to the exponent of a bf16, and adds the factor on the way.
    const Ints left = hn::BitCast(kInts, hn::AverageRound(hn::ShiftLeft<8>(halves), doubled));
    const Ints right = hn::BitCast(kInts, hn::AverageRound(halves & hn::Set(kHalfLanes, 0xFF00), doubled));
    const Ints kept = ints(kExact ? leading_mask(kBf16MantissaBits) : ~0U);
    return {as_floats(hn::ShiftLeft<kBf16Shift>(left)), as_floats(hn::ShiftLeft<kBf16Shift>(right)),
            as_floats(kExact ? left & kept : left), as_floats(kExact ? right & kept : right)};
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
