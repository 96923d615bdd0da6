// Rounding, and conversions between SFPI's types.
#pragma once

#include "sfpi_operators.h"

namespace sfpi {

/// The chip rounds a tie away from zero, whatever the name says, unless it makes a float of an integer.
enum class RoundMode { NearestAway, NearestStochastic, Zero, Nearest = 0, NearestEven = 0, Stochastic = 1 };

namespace impl_ {

/// In 2025 it was a number.
struct Rounding {
    constexpr Rounding(RoundMode rounding = RoundMode::NearestStochastic) : mode(static_cast<Word>(rounding)) {}
    constexpr Rounding(int is_stochastic) : mode(is_stochastic != 0) {}
    Word mode;
};

sfpi_inline sfpu_t round(Word target, Rounding rounding, vVal value, auto shift) {
    constexpr bool is_immediate = Whole<decltype(shift)>;
    if constexpr (is_immediate) {
        return give<Call::Lanewise>(
            TT_OP_SFP_STOCH_RND(rounding.mode, shift % 32, 0, 0, 0, target | SFPSTOCHRND_MOD1_IMM8), value.get().number,
            0, 0);
    } else {
        return give<Call::Lanewise>(TT_OP_SFP_STOCH_RND(rounding.mode, 0, 0, 0, 0, target), value.get().number,
                                    shift.get().number, 0);
    }
}

sfpi_inline sfpu_t round(Word target, Rounding rounding, vFloat value) {
    return round(target, rounding, value, vVal());
}

sfpi_inline vSMag int_to_smag(vInt value) {
    return vSMag(apply<Opcode::SFPCAST>(SFPCAST_MOD1_INT32_TO_SM32, 0, value));
}

/// The cast that goes the other way would make the most negative integer of a minus zero.
sfpi_inline vInt smag_to_int(vSMag value) {
    vInt result = as<vInt>(value);
    v_if(result < 0) { result = 0 - vInt(apply<Opcode::SFPSETSGN>(1, 0, result)); }
    v_endif;
    return result;
}

template <class To>
constexpr Word target_of() {
    // In the order of the instruction's modes.
    constexpr std::array kIsTarget{std::is_same_v<To, vFloat16a>,
                                   std::is_same_v<To, vFloat16b>,
                                   std::is_same_v<To, vUInt8>,
                                   std::is_same_v<To, vSMag8>,
                                   false,
                                   false,
                                   std::is_same_v<To, vUInt16>,
                                   std::is_same_v<To, vSMag16>};
    constexpr Word target = std::find(kIsTarget.begin(), kIsTarget.end(), true) - kIsTarget.begin();
    static_assert(target < kIsTarget.size(), "the SFPU cannot convert a float to this type");
    return target;
}

}  // namespace impl_

template <impl_::Typed To, impl_::Typed From>
sfpi_inline To convert(From value, impl_::Rounding rounding = {}) {
    if constexpr (std::is_base_of_v<To, From>) {
        return value;
    } else if constexpr (std::is_base_of_v<vFloat, From>) {
        return To(impl_::round(impl_::target_of<To>(), rounding, value));
    } else if constexpr (std::is_same_v<From, vInt>) {
        return convert<To>(impl_::int_to_smag(value), rounding);
    } else if constexpr (std::is_base_of_v<vFloat, To>) {
        static_assert(!std::is_same_v<From, vUInt>, "convert takes a vMag or a vInt, but no vUInt");
        return convert<To>(vFloat(impl_::apply<impl_::Opcode::SFPCAST>(rounding.mode, 0, value)), rounding);
    } else if constexpr (std::is_base_of_v<vMag, From>) {
        return To(value);
    } else {
        static_assert(std::is_same_v<To, vInt> && std::is_base_of_v<vSMag, From>, "the SFPU has no such conversion");
        return impl_::smag_to_int(value);
    }
}

// The earlier names. Their integers are a sign and a magnitude, whatever their type.

sfpi_inline vFloat int32_to_float(auto value, impl_::Rounding rounding = {}) {
    using Integers = std::conditional_t<impl_::Typed<decltype(value)>, decltype(value), vInt>;
    return convert<vFloat>(as<vSMag>(Integers(value)), rounding);
}

// clang-format off
sfpi_inline vFloat float_to_fp16a(vFloat x, impl_::Rounding rounding = {}) { return convert<vFloat16a>(x, rounding); }
sfpi_inline vFloat float_to_fp16b(vFloat x, impl_::Rounding rounding = {}) { return convert<vFloat16b>(x, rounding); }
sfpi_inline vUInt float_to_uint8(vFloat x, impl_::Rounding rounding = {}) { return convert<vUInt8>(x, rounding); }
sfpi_inline vUInt float_to_uint16(vFloat x, impl_::Rounding rounding = {}) { return convert<vUInt16>(x, rounding); }
sfpi_inline vInt float_to_int8(vFloat x, impl_::Rounding rounding = {}) { return convert<vSMag8>(x, rounding).get(); }
sfpi_inline vInt float_to_int16(vFloat x, impl_::Rounding rounding = {}) { return convert<vSMag16>(x, rounding).get(); }
// clang-format on

sfpi_inline vUInt int32_to_uint8(vInt x, auto descale, impl_::Rounding rounding = {}) {
    return impl_::round(SFPSTOCHRND_MOD1_INT32_TO_UINT8, rounding, x, descale);
}

sfpi_inline vInt int32_to_int8(vInt x, auto descale, impl_::Rounding rounding = {}) {
    return impl_::round(SFPSTOCHRND_MOD1_INT32_TO_INT8, rounding, x, descale);
}

}  // namespace sfpi
