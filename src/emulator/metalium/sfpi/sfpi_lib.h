// SFPI's functions, most of which are one instruction.
#pragma once

#include <utility>

#include "sfpi_operators.h"

namespace sfpi {

// ---- The parts of a float

enum class ExponentMode { Unbiased, Biased, Debias = Unbiased, NoDebias = Biased };
enum class MantissaMode { WithUnitBit, FractionOnly, ImplicitOne = WithUnitBit };
enum class LdexpMode { Correct, Fast };

sfpi_inline vInt exexp(vFloat x, ExponentMode mode = ExponentMode::Unbiased) {
    return impl_::apply<impl_::Opcode::SFPEXEXP>(static_cast<unsigned>(mode), 0, x);
}

sfpi_inline vMag exman(vFloat x, MantissaMode mode = MantissaMode::FractionOnly) {
    return vMag(impl_::apply<impl_::Opcode::SFPEXMAN>(static_cast<unsigned>(mode), 0, x));
}

sfpi_inline vUInt exsgn(impl_::vVal x) { return as<vUInt>(x) >> 31; }
sfpi_inline vInt exexp_nodebias(vFloat x) { return exexp(x, ExponentMode::Biased); }
sfpi_inline vInt exman8(vFloat x) { return exman(x, MantissaMode::WithUnitBit); }
sfpi_inline vInt exman9(vFloat x) { return exman(x); }

namespace impl_ {

/// A vector as it is, and anything else as the vector that it stands for.
template <class T>
sfpi_inline auto as_vector(T x) {
    return std::conditional_t<Typed<T>, T, Common<T, T>>(x);
}

template <Opcode Code>
sfpi_inline sfpu_t set_part(vVal x, auto part) {
    if constexpr (Whole<decltype(part)>) {
        return apply<Code>(1, part, x);
    } else {
        return apply<Code>(0, 0, x, as_vector(part));
    }
}

}  // namespace impl_

sfpi_inline vFloat setexp(vFloat x, auto exponent) { return impl_::set_part<impl_::Opcode::SFPSETEXP>(x, exponent); }
sfpi_inline vFloat copyexp(vFloat x, vFloat from) {
    return impl_::apply<impl_::Opcode::SFPSETEXP>(SFPSETEXP_MOD1_CPY, 0, x, from);
}
sfpi_inline vFloat addexp(vFloat x, int amount) {
    return impl_::apply<impl_::Opcode::SFPDIVP2>(SFPSDIVP2_MOD1_ADD, amount, x);
}
sfpi_inline vFloat copyman(vFloat x, impl_::vVal from) { return impl_::apply<impl_::Opcode::SFPSETMAN>(0, 0, x, from); }

/// As under the vendor's compiler, a constant of 12 bits becomes the top of the mantissa, and a larger one all of it.
sfpi_inline vFloat setman(vFloat x, auto mantissa) {
    if constexpr (impl_::Whole<decltype(mantissa)>) {
        if (!__builtin_constant_p(mantissa) || static_cast<unsigned>(mantissa) > 0xFFF) {
            return copyman(x, vUInt(mantissa));
        }
    }
    return impl_::set_part<impl_::Opcode::SFPSETMAN>(x, mantissa);
}

template <impl_::Operand Type>
sfpi_inline auto setsgn(Type x, auto sign) {
    using Own = decltype(impl_::as_vector(x));
    using Result = std::conditional_t<std::is_base_of_v<vUInt, Own>, vSMag, Own>;
    return Result(impl_::set_part<impl_::Opcode::SFPSETSGN>(Own(x), sign));
}

sfpi_inline auto copysgn(impl_::Operand auto x, impl_::Operand auto from) { return setsgn(x, from); }
sfpi_inline auto setsgn2(impl_::Operand auto x, impl_::vVal lowest_bit) {
    return setsgn(x, as<vUInt>(lowest_bit) << 31);
}

sfpi_inline vFloat ldexp(vFloat x, auto scale, LdexpMode mode = LdexpMode::Correct) {
    if (mode == LdexpMode::Correct) {
        return x * setexp(vFloat(0.0F), vInt(scale) + 127);
    }
    if constexpr (impl_::Whole<decltype(scale)>) {
        return addexp(x, scale);
    } else {
        return setexp(x, exexp_nodebias(x) + scale);
    }
}

template <impl_::Operand Type>
sfpi_inline auto abs(Type x) {
    if constexpr (impl_::Floats<Type, Type>) {
        return vFloat(impl_::apply<impl_::Opcode::SFPABS>(SFPABS_MOD1_FLOAT, 0, vFloat(x)));
    } else if constexpr (std::is_base_of_v<vSMag, Type>) {
        return as<vMag>(setsgn(x, 0));
    } else {
        return vMag(impl_::apply<impl_::Opcode::SFPABS>(SFPABS_MOD1_INT, 0, vInt(x)));
    }
}

// ---- Integers

enum class LZMode { All, IgnoreSign = SFPLZ_MOD1_NOSGN_MASK };
enum class ShiftMode { Logical, Arithmetic };
enum class FractionalHalf { Low, High };

sfpi_inline vMag lz(impl_::vVal x, LZMode mode = LZMode::All) {
    return vMag(impl_::apply<impl_::Opcode::SFPLZ>(static_cast<unsigned>(mode), 0, x));
}

sfpi_inline vInt lz_nosgn(impl_::vVal x) { return lz(x, LZMode::IgnoreSign); }

template <impl_::Operand Type>
sfpi_inline auto shft(Type x, auto count,
                      ShiftMode mode = impl_::kIs<Type, vInt> ? ShiftMode::Arithmetic : ShiftMode::Logical) {
    return impl_::Common<Type, Type>(impl_::shift(impl_::as_vector(x), count, mode == ShiftMode::Arithmetic));
}

/// Of the lower 23 bits of each.
sfpi_inline vMag fractional_mul(impl_::vVal a, impl_::vVal b, FractionalHalf half = FractionalHalf::Low) {
    return vMag(impl_::apply<impl_::Opcode::SFPMUL24>(static_cast<unsigned>(half), 0, {}, b, a));
}

sfpi_inline vInt rand() {
    return impl_::give<impl_::Call::Lanewise>(TT_OP_SFPMOV(0, SFPCONFIG_SRC_RAND, 0, SFPMOV_MOD1_CONFIG), 0, 0, 0);
}

// ---- Kinds of float

sfpi_inline vBool is_finite(vFloat x) { return exexp_nodebias(x) < 255; }
sfpi_inline vBool is_nan(vFloat x) { return exexp_nodebias(x) >= 255 && exman(x) != 0; }
sfpi_inline vBool is_inf(vFloat x) { return exexp_nodebias(x) >= 255 && exman(x) == 0; }
sfpi_inline vBool is_subnormal(vFloat x) { return exexp_nodebias(x) == 0 && exman(x) != 0; }
sfpi_inline vBool is_zero(vFloat x) { return as<vUInt>(x) << 1 == 0; }
sfpi_inline vBool is_pos(vFloat x) { return lz(x) != 0; }
sfpi_inline vBool is_neg(vFloat x) { return lz(x) == 0; }

sfpi_inline vBool is_normal(vFloat x) {
    const vInt exponent = exexp_nodebias(x);
    return exponent < 255 && exponent != 0;
}

// ---- Order, by sign and magnitude

namespace impl_ {

sfpi_inline sfpu_t order(vVal a, vVal b, Word smaller_lanes, bool is_second = false) {
    return give<Call::Order>(a.get().number, b.get().number, smaller_lanes, is_second);
}

template <class A, class B>
sfpi_inline auto extreme(A a, B b, bool is_larger) {
    if constexpr (std::is_same_v<A, vUInt> && Whole<B>) {
        // Among words with the top bit set, that order is the reverse of the unsigned one.
        const bool is_small = static_cast<std::int32_t>(b) >= 0;
        const vUInt chosen = order(is_small ? ~a : a, is_small ? ~vUInt(b) : vUInt(b), is_larger == is_small ? 0 : ~0U);
        return is_small ? ~chosen : chosen;
    } else {
        using Result = std::conditional_t<std::is_same_v<A, B> && Typed<A>, A, Common<A, B>>;
        const Result left(a);
        return Result(order(left, Result(b), is_larger ? 0 : ~0U));
    }
}

}  // namespace impl_

/// `larger_first` has a bit for each row of lanes, or for each lane, in which the larger comes first.
template <impl_::Typed Type>
sfpi_inline std::pair<Type, Type> min_max(Type a, Type b, std::uint32_t larger_first = 0) {
    const std::uint32_t lanes = larger_first < 16 ? (larger_first * 0x00204081 & 0x01010101) * 0xFF : larger_first;
    return {Type(impl_::order(a, b, ~lanes)), Type(impl_::order(a, b, lanes, true))};
}

template <impl_::Operand A, class B>
sfpi_inline auto min(A a, B b) {
    return impl_::extreme(a, b, false);
}

template <impl_::Operand A, class B>
sfpi_inline auto max(A a, B b) {
    return impl_::extreme(a, b, true);
}

sfpi_inline auto clamp(impl_::Operand auto x, auto lower, auto upper) { return min(max(x, lower), upper); }
sfpi_inline vFloat symmetric_clamp(vFloat x, float bound) { return copysgn(min(abs(x), bound), x); }
sfpi_inline vFloat rectified_linear_unit(vFloat x) { return max(x, 0.0F); }

sfpi_inline void vec_min_max(impl_::vVal& smaller, impl_::vVal& larger) {
    std::tie(smaller, larger) = min_max(smaller, larger);
}

sfpi_inline void vec_swap(impl_::vVal& a, impl_::vVal& b) {
    // A vector ordered with itself is itself, for the price of a swap.
    const impl_::vVal was_a = impl_::order(a, a, 0);
    a = impl_::order(b, b, 0, true);
    b = was_a;
}

template <impl_::Typed Type>
sfpi_inline void swap(Type& a, Type& b) {
    vec_swap(a, b);
}

// ---- Across lanes

sfpi_inline void subvec_transp(impl_::vVal& a, impl_::vVal& b, impl_::vVal& c, impl_::vVal& d) {
    const auto row = [ a, b, c, d ](int index) __attribute__((always_inline)) {
        return impl_::give<impl_::Call::Transpose>(index, a.get().number, b.get().number, c.get().number,
                                                   d.get().number);
    };
    a = row(0);
    b = row(1);
    c = row(2);
    d = row(3);
}

sfpi_inline impl_::sfpu_t subvec_shflror1(impl_::vVal x) {
    return impl_::apply<impl_::Opcode::SFPSHFT2>(SFPSHFT2_MOD1_SUBVEC_SHFLROR1, 0, x);
}
sfpi_inline impl_::sfpu_t subvec_shflshr1(impl_::vVal x) {
    return impl_::apply<impl_::Opcode::SFPSHFT2>(SFPSHFT2_MOD1_SUBVEC_SHFLSHR1, 0, x);
}

// ---- Approximations

enum class RecipMode { All, IfNegative };

template <bool always = true>
sfpi_inline vFloat approx_recip(vFloat x, RecipMode mode = always ? RecipMode::All : RecipMode::IfNegative) {
    return impl_::apply<impl_::Opcode::SFPARECIP>(static_cast<unsigned>(mode), 0, x, x);
}

sfpi_inline vFloat approx_exp(vFloat x) { return impl_::apply<impl_::Opcode::SFPARECIP>(SFPARECIP_MOD1_EXP, 0, x); }

/// From the constant term up.
sfpi_inline vFloat polynomial(vFloat /*x*/) { return 0.0F; }
sfpi_inline vFloat polynomial(vFloat /*x*/, vFloat only) { return only; }
sfpi_inline vFloat polynomial(vFloat x, vFloat first, auto second, auto... others) {
    return first + x * polynomial(x, second, others...);
}

}  // namespace sfpi

// Those of the compiler's built-in functions that upstream's routines call.

sfpi_inline sfpi::impl_::sfpu_t __builtin_rvtt_sfpmad(sfpi::impl_::vVal a, sfpi::impl_::vVal b, sfpi::impl_::vVal c,
                                                      unsigned mode) {
    return sfpi::impl_::apply<tilefuse::abi::Opcode::SFPMAD>(mode, 0, c, b, a);
}

sfpi_inline sfpi::impl_::sfpu_t __builtin_rvtt_sfpgt(sfpi::impl_::vVal a, sfpi::impl_::vVal b, unsigned mode) {
    return sfpi::impl_::apply<tilefuse::abi::Opcode::SFPGT>(mode, 0, b, a);
}

sfpi_inline sfpi::impl_::sfpu_t __builtin_rvtt_sfpmul24(sfpi::impl_::vVal a, sfpi::impl_::vVal b, unsigned mode) {
    return sfpi::fractional_mul(a, b, static_cast<sfpi::FractionalHalf>(mode)).get();
}
