// Our own SFPU functions. They are not upstream's bit for bit, but each cheap form errs as much as upstream's does.
//
// They use only operations that IEEE 754 defines exactly, and never a fused one, so every host gives the same bits.
#if defined(TILEFUSE_SIMD_SFPU_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_SFPU_FUNCTIONS_INL_H
#undef TILEFUSE_SIMD_SFPU_FUNCTIONS_INL_H
#else
#define TILEFUSE_SIMD_SFPU_FUNCTIONS_INL_H
#endif

#include <limits>
#include <numbers>

#include "emulator/arithmetic/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kLog2E = std::numbers::log2e_v<float>;
/// ln 2 in two parts, the first short enough for its product with an exponent to be exact.
inline constexpr float kLn2High = 0x1.62Ep-1F;
inline constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
/// Adding this rounds a small float to an integer, which the sum's low bits then hold.
inline constexpr float kIntegerRounder = 0x1.8p23F;

/// Coefficients go from the highest power down.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float leading, Rest... rest) {
    Floats sum = floats(leading);
    ((sum = sum * x + floats(rest)), ...);
    return sum;
}

/// Gives an exponential of `x` its values outside the range of normal floats.
HWY_INLINE Floats with_exp_limits(Floats x, Floats in_range) {
    const Floats below_overflow = hn::IfThenZeroElse(x < floats(-87.3365F), in_range);
    return hn::IfThenElse(x < floats(88.72284F), below_overflow, x + floats(kFloatInfinity));
}

/// A power of two times a polynomial in what that leaves of x, which is at most ln(2) / 2 either way.
template <class... Coefficients>
HWY_INLINE Floats exp_by_polynomial(Floats x, Coefficients... coefficients) {
    const Floats shifted = x * floats(kLog2E) + floats(kIntegerRounder);
    const Floats power = shifted - floats(kIntegerRounder);
    const Floats fraction = polynomial(x - power * floats(kLn2High) - power * floats(kLn2Low), coefficients...);
    return with_exp_limits(x, as_floats(as_ints(fraction) + hn::ShiftLeft<kMantissaBits>(as_ints(shifted))));
}

HWY_INLINE Floats exp(Floats x) {
    return exp_by_polynomial(x, 0.00139261817F, 0.008363178F, 0.0416665561F, 0.166665763F, 0.5F, 1.0F, 1.0F);
}

/// For a result that is rounded to bf16, upstream makes do with a quadratic: 0.17% off.
HWY_INLINE Floats narrow_exp(Floats x) { return exp_by_polynomial(x, 0.4962596F, 1.0148639F, 1.0004433F); }

/// Linear between powers of two, in 256 steps, and lowered so that it errs by 3% either way.
HWY_INLINE Floats approximate_exp(Floats x) {
    constexpr int kStepBits = 8;
    constexpr float kSteps = 1 << kStepBits;
    constexpr float kOffset = kExponentBias * kSteps - 11;
    const Floats steps = x * floats(kSteps * kLog2E) + floats(kIntegerRounder + kOffset);
    return with_exp_limits(x, as_floats(hn::ShiftLeft<kMantissaBits - kStepBits>(as_ints(steps))));
}

HWY_INLINE Floats reciprocal(Floats x) { return floats(1) / x; }

/// As from a table of seven bits in and seven out: up to 0.56% off.
HWY_INLINE Floats approximate_reciprocal(Floats x) {
    const Ints middle = (as_ints(x) & ints(leading_mask(kBf16MantissaBits))) | ints(1 << (kBf16Shift - 1));
    const Floats entry = as_floats(round_float_away(as_ints(reciprocal(as_floats(middle))), kBf16MantissaBits));
    return hn::IfThenElse(hn::And(hn::IsFinite(x), hn::Abs(x) > floats(0)), entry, reciprocal(x));
}

HWY_INLINE Floats sqrt(Floats x) { return hn::Sqrt(x); }
HWY_INLINE Floats rsqrt(Floats x) { return reciprocal(hn::Sqrt(x)); }

/// The factor, within 0.09% of 1, by which one Newton step from a guess made of the bit pattern misses a root.
HWY_INLINE Floats root_error(Floats x) {
    const Floats reduced = as_floats((as_ints(x) & ints(2 * kHiddenBit - 1)) | as_ints(floats(0.5F)));
    const Floats guess = as_floats(ints(0x5F375A86) - hn::ShiftRight<1>(as_ints(reduced)));
    const Floats ratio = guess * hn::Sqrt(reduced);
    return ratio * (floats(1.5F) - floats(0.5F) * ratio * ratio) * floats(1.00088F);
}

HWY_INLINE Floats approximate_sqrt(Floats x) { return sqrt(x) * root_error(x); }
HWY_INLINE Floats approximate_rsqrt(Floats x) { return rsqrt(x) * root_error(x); }

/// erfc(z) for z >= 0. The caller passes z^2, which it can round less than this function would.
HWY_INLINE Floats erfc_of_positive(Floats z, Floats z_squared) {
    const Floats t = reciprocal(floats(1) + floats(0.4F) * z);
    return exp(hn::Neg(z_squared)) * t *
           polynomial(t, 0.0385085084F, -0.127446428F, 0.0584508851F, 0.115858614F, 0.0614656843F, 0.200742543F,
                      0.200125262F, 0.22667326F, 0.2256217F);
}

HWY_INLINE Floats erf(Floats x) {
    const Floats square = x * x;
    const Floats near_zero = x * polynomial(square, 7.87587487e-05F, -0.00080168643F, 0.00518908724F, -0.0268542115F,
                                            0.112835944F, -0.37612626F, 1.12837911F);
    const Floats far = hn::CopySign(floats(1) - erfc_of_positive(hn::Abs(x), square), x);
    return hn::IfThenElse(square < floats(1), near_zero, far);
}

/// Upstream divides two polynomials with the approximate reciprocal, and this has that error.
HWY_INLINE Floats approximate_erf(Floats x) {
    const Floats divisor = floats(1) + hn::IfThenElse(x * x < floats(16), x * x, floats(16));
    const Floats quotient = erf(x) * divisor * approximate_reciprocal(divisor);
    return hn::IfThenElse(hn::Abs(quotient) > floats(1), hn::CopySign(floats(1), x), quotient);
}

HWY_INLINE Floats sigmoid(Floats x) { return reciprocal(floats(1) + exp(hn::Neg(x))); }

HWY_INLINE Floats tanh(Floats x) {
    const Floats square = x * x;
    const Floats near_zero =
        x * polynomial(square, -0.00584964408F, 0.0207513496F, -0.0537679829F, 0.1333168F, -0.333332837F, 1.0F);
    const Floats far = floats(1) - floats(2) / (exp(hn::Abs(x + x)) + floats(1));
    return hn::IfThenElse(square < floats(0.36F), near_zero, hn::CopySign(far, x));
}

/// x times a gate that falls to zero, which it is then even for minus infinity.
HWY_INLINE Floats gated(Floats x, Floats gate) { return hn::IfThenZeroElse(gate == floats(0), x * gate); }

HWY_INLINE Floats gelu(Floats x) {
    const Floats z = hn::Abs(x) * floats(std::numbers::sqrt2_v<float> / 2);
    const Floats tail = floats(0.5F) * erfc_of_positive(z, floats(0.5F) * x * x);
    return gated(x, hn::IfThenElse(x < floats(0), tail, floats(1) - tail));
}

/// The tanh form of GELU is x times the sigmoid of this.
HWY_INLINE Floats gelu_logit(Floats x) {
    constexpr float kTwiceRootOfTwoOverPi = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
    return floats(kTwiceRootOfTwoOverPi) * x * polynomial(x * x, 0.044715F, 1.0F);
}

HWY_INLINE Floats gelu_tanh(Floats x) { return gated(x, sigmoid(gelu_logit(x))); }

/// With a quartic for the exponential, as upstream's fast form has: up to 3e-6 off.
HWY_INLINE Floats approximate_gelu_tanh(Floats x) {
    const Floats odds = exp_by_polynomial(hn::Neg(gelu_logit(x)), 0.0418F, 0.1673F, 0.5F, 1.0F, 1.0F);
    return gated(x, reciprocal(floats(1) + odds));
}

struct Knot {
    float x;
    float y;
};

/// Straight lines from the origin through the knots, and level after the last, as the chip's look-up tables give.
template <size_t Count>
HWY_INLINE Floats through_knots(Floats x, const std::array<Knot, Count>& knots) {
    Floats y = x;  // Only a NaN stays.
    Knot from = {0, 0};
    HWY_UNROLL(8)
    for (const Knot& to : knots) {
        const Floats line = floats(from.y) + (x - floats(from.x)) * floats((to.y - from.y) / (to.x - from.x));
        y = hn::IfThenElse(x >= floats(from.x), line, y);
        from = to;
    }
    return hn::IfThenElse(x >= floats(from.x), floats(from.y), y);
}

/// Up to 0.023 off. The knots are how far GELU lies below ReLU.
HWY_INLINE Floats approximate_gelu(Floats x) {
    constexpr std::array<Knot, 5> kKnots = {{{0.5F, 0.1543F}, {1, 0.1587F}, {1.5F, 0.1002F}, {2, 0.0455F}, {3, 0}}};
    return hn::IfThenZeroElse(x < floats(0), x) - through_knots(hn::Abs(x), kKnots);
}

/// Up to 0.024 off.
HWY_INLINE Floats approximate_tanh(Floats x) {
    constexpr std::array<Knot, 5> kKnots = {{{0.5F, 0.4621F}, {1, 0.7616F}, {1.5F, 0.9051F}, {2, 0.964F}, {3, 1}}};
    return hn::CopySign(through_knots(hn::Abs(x), kKnots), x);
}

/// Up to 0.12 off, as it reaches 0 and 1 at -2 and 2.
HWY_INLINE Floats approximate_sigmoid(Floats x) {
    constexpr std::array<Knot, 2> kKnots = {{{1, 0.2311F}, {2, 0.5F}}};
    return floats(0.5F) + hn::CopySign(through_knots(hn::Abs(x), kKnots), x);
}

HWY_INLINE Floats log(Floats x) {
    // x = 2^power x fraction, with the fraction between the roots of a half and of two.
    const Ints power = hn::ShiftRight<kMantissaBits>(as_ints(x) - as_ints(floats(std::numbers::sqrt2_v<float> / 2)));
    const Floats fraction = as_floats(as_ints(x) - hn::ShiftLeft<kMantissaBits>(power));
    const Floats ratio = (fraction - floats(1)) / (fraction + floats(1));
    const Floats of_fraction = ratio * polynomial(ratio * ratio, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F);
    const Floats whole = hn::ConvertTo(kFloats, power);
    const Floats result = whole * floats(kLn2High) + (whole * floats(kLn2Low) + of_fraction);
    // The root is NaN, or infinity, just where the logarithm is.
    const Floats special = hn::IfThenElse(x == floats(0), floats(-kFloatInfinity), hn::Sqrt(x));
    return hn::IfThenElse(hn::And(x > floats(0), hn::IsFinite(x)), result, special);
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
