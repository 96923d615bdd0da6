// The SFPU's multiply-add instruction for ordinary values, in floats. vector/multiply_add.cpp has it for all values.
//
// The chip rounds the product and the addend *to odd* at 26 bits below the larger of their exponents: what lies between
// two even counts of that unit becomes the odd count between them. Counted in pairs of units, that is floor + ceiling.
#if defined(TILEFUSE_SIMD_SFPU_MAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_SFPU_MAD_INL_H
#undef TILEFUSE_SIMD_SFPU_MAD_INL_H
#else
#define TILEFUSE_SIMD_SFPU_MAD_INL_H
#endif

#include <span>

#include "emulator/arithmetic/simd/float_unit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline bool try_sfpu_mad(const uint32_t* left, const uint32_t* right, const uint32_t* addend,
                         std::span<uint32_t> result) {
    constexpr int kPairPlaces = 25;
    // Within these, nothing below overflows, and a denormal operand counts for nothing.
    const Ints most_operand = as_ints(floats(power_of_two(40)));
    const Ints least_power = as_ints(floats(power_of_two(-50)));
    const auto to_odd = [](Floats pairs) HWY_ATTR { return hn::Floor(pairs) + hn::Ceil(pairs); };
    Ints margins = hn::Zero(kInts);
    HWY_UNROLL(4)
    for (size_t index = 0; index < result.size(); index += kLanes) {
        const auto lanes_of = [index](const uint32_t* words)
                                  HWY_ATTR { return hn::BitCast(kInts, hn::LoadU(kUnsigned, words + index)); };
        const Ints a = lanes_of(left);
        const Ints b = lanes_of(right);
        const Ints c = lanes_of(addend);
        const Ints power =
            hn::Max(as_ints(as_floats(exponent_field(a)) * as_floats(exponent_field(b))), exponent_field(c));
        margins |= (most_operand - hn::Max(hn::Max(exponent_field(a), exponent_field(b)), exponent_field(c))) |
                   (magnitude_of(power - ints(1)) - least_power);
        const Floats scale = reciprocal_of_power(hn::Max(power, least_power) - ints(in_exponent_field(kPairPlaces)));

        const Floats scaled = as_floats(a) * scale;
        const Floats product = scaled * as_floats(b);
        const Floats whole = hn::Round(product);
        const Floats rest = hn::MulSub(scaled, as_floats(b), whole);
        // An addend below one unit is dropped. A product that small changes nothing anyway.
        const Floats pairs = as_floats(c) * scale;
        const Floats kept = hn::IfThenZeroElse(hn::Abs(pairs) < floats(0.5F), to_odd(pairs));
        const Ints units = truncate_in_range(whole + whole) + truncate_in_range(to_odd(rest)) + truncate_in_range(kept);
        // Adding +0 turns -0 into +0. A sum of two negative terms is negative even if it is zero.
        const Floats sum = hn::MulAdd(hn::ConvertTo(kFloats, units),
                                      as_floats(power) * floats(power_of_two(-kPairPlaces - 1)), hn::Zero(kFloats));
        hn::StoreU(hn::BitCast(kUnsigned, as_ints(sum) | sign_of((a ^ b) & c)), kUnsigned, &result[index]);
    }
    return HWY_NATIVE_FMA && none_negative(margins);
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
