// SFPI's operators. Each takes any mixture of vectors, scalars and registers, and works in the type of `Common`.
#pragma once

#include "sfpi_vectors.h"

namespace sfpi {
namespace impl_ {

template <class T>
concept Place = requires {
    T::template kGives<vFloat>;
};
template <class T>
concept Operand = Typed<T> || Place<T>;
template <class T>
concept Scalar = std::is_arithmetic_v<T> || Whole<T> || Short<T>;
template <class A, class B>
concept Operands = (Operand<A> && (Operand<B> || Scalar<B> || std::is_same_v<B, sfpu_t>)) || (Scalar<A> && Operand<B>);

/// Whether `T` is a vector, or a register, of that type and no other.
template <class T, class Type>
inline constexpr bool kIs = std::is_base_of_v<Type, T> ||
                            (SourceOf<T, Type> && SourceOf<T, vFloat> != SourceOf<T, vInt>);

template <class A, class B>
constexpr auto common_type() {
    if constexpr (kIs<A, vFloat> || kIs<B, vFloat>) {
        return std::type_identity<vFloat>();
    } else if constexpr (kIs<A, vInt> || (kIs<B, vInt> && (!kIs<A, vUInt> || kIs<A, vMag>))) {
        return std::type_identity<vInt>();
    } else if constexpr (kIs<A, vUInt> || kIs<B, vUInt>) {
        return std::type_identity<vUInt>();
    } else if constexpr (kIs<A, vSMag> || kIs<B, vSMag>) {
        return std::type_identity<vSMag>();
    } else {
        return std::type_identity<vFloat>();
    }
}

template <class A, class B>
using Common = typename decltype(common_type<A, B>())::type;
template <class A, class B>
concept Floats = Operands<A, B> && std::is_same_v<Common<A, B>, vFloat>;
template <class A, class B>
concept Integers = Operands<A, B> && !std::is_same_v<Common<A, B>, vFloat>;

template <Opcode Code, class A, class B>
sfpi_inline auto bitwise(A a, B b) {
    constexpr bool stays_magnitude = Code == Opcode::SFPAND && kIs<A, vMag> && (kIs<B, vMag> || Whole<B>);
    constexpr bool is_signed = std::is_same_v<Common<A, B>, vInt> && !kIs<A, vUInt> && !kIs<B, vUInt>;
    using Result = std::conditional_t<stays_magnitude, vMag, std::conditional_t<is_signed, vInt, vUInt>>;
    const Common<A, B> left(a);
    return Result(apply<Code>(0, 0, left, Common<A, B>(b)));
}

template <tilefuse::abi::Comparison Kind, class A, class B>
sfpi_inline vBool compare(A a, B b) {
    const Common<A, B> left(a);
    const Common<A, B> right(b);
    return vBool(give<Call::Compare>(Kind, Floats<A, B>, left.get().number, right.get().number));
}

/// To the left, or to the right by a negative count.
sfpi_inline sfpu_t shift(vVal value, auto count, bool keeps_sign) {
    const Word mode = keeps_sign ? SFPSHFT_MOD1_ARITHMETIC : SFPSHFT_MOD1_LOGICAL;
    if constexpr (Whole<decltype(count)>) {
        return apply<Opcode::SFPSHFT>(mode | 1 | SFPSHFT_MOD1_SRC_LREGC, count, value);
    } else {
        return apply<Opcode::SFPSHFT>(mode, 0, vInt(count), value);
    }
}

}  // namespace impl_

#define TILEFUSE_OPERATOR(kind) \
    template <class A, class B> \
    requires impl_::kind<A, B> sfpi_inline auto operator

TILEFUSE_OPERATOR(Floats) + (A a, B b) {
    const vFloat left(a);
    return vFloat(impl_::give<impl_::Call::Add>(left.get().number, vFloat(b).get().number));
}

TILEFUSE_OPERATOR(Floats) * (A a, B b) {
    const vFloat left(a);
    return vFloat(impl_::give<impl_::Call::Multiply>(left.get().number, vFloat(b).get().number));
}

TILEFUSE_OPERATOR(Integers) + (A a, B b) {
    const impl_::Common<A, B> left(a);
    return impl_::Common<A, B>(
        impl_::apply<impl_::Opcode::SFPIADD>(SFPIADD_MOD1_CC_NONE, 0, left, impl_::Common<A, B>(b)));
}

TILEFUSE_OPERATOR(Integers) - (A a, B b) {
    constexpr unsigned kSubtracts = SFPIADD_MOD1_CC_NONE | SFPIADD_MOD1_ARG_2SCOMP_LREG_DST;
    const impl_::Common<A, B> left(a);
    return impl_::Common<A, B>(impl_::apply<impl_::Opcode::SFPIADD>(kSubtracts, 0, left, impl_::Common<A, B>(b)));
}

template <impl_::Operand A>
sfpi_inline auto operator-(A a) {
    if constexpr (impl_::Floats<A, A>) {
        return vFloat(impl_::give<impl_::Call::Negate>(vFloat(a).get().number));
    } else {
        return 0 - a;
    }
}

template <impl_::Operand A>
sfpi_inline auto operator+(A a) {
    return impl_::Common<A, A>(a);
}

template <impl_::Operand A>
requires impl_::Integers<A, A> sfpi_inline auto operator~(A a) {
    return impl_::Common<A, A>(impl_::apply<impl_::Opcode::SFPNOT>(0, 0, impl_::Common<A, A>(a)));
}

TILEFUSE_OPERATOR(Floats) - (A a, B b) {
    const vFloat left(a);
    return left + -vFloat(b);
}

TILEFUSE_OPERATOR(Integers) << (A a, B count) {
    using Result = impl_::Common<A, A>;
    return Result(impl_::shift(Result(a), count, impl_::kIs<A, vInt>));
}

TILEFUSE_OPERATOR(Integers) >> (A a, B count) {
    using Result = std::conditional_t<impl_::kIs<A, vMag>, vMag, impl_::Common<A, A>>;
    return Result(impl_::shift(impl_::Common<A, A>(a), 0 - count, impl_::kIs<A, vInt>));
}

// clang-format off
TILEFUSE_OPERATOR(Integers) & (A a, B b) { return impl_::bitwise<impl_::Opcode::SFPAND>(a, b); }
TILEFUSE_OPERATOR(Integers) | (A a, B b) { return impl_::bitwise<impl_::Opcode::SFPOR>(a, b); }
TILEFUSE_OPERATOR(Integers) ^ (A a, B b) { return impl_::bitwise<impl_::Opcode::SFPXOR>(a, b); }

TILEFUSE_OPERATOR(Operands) == (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::Equal>(a, b); }
TILEFUSE_OPERATOR(Operands) != (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::NotEqual>(a, b); }
TILEFUSE_OPERATOR(Operands) < (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::Less>(a, b); }
TILEFUSE_OPERATOR(Operands) <= (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::LessEqual>(a, b); }
TILEFUSE_OPERATOR(Operands) > (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::Greater>(a, b); }
TILEFUSE_OPERATOR(Operands) >= (A a, B b) { return impl_::compare<tilefuse::abi::Comparison::GreaterEqual>(a, b); }

#define TILEFUSE_ASSIGNMENT(sign) \
    template <impl_::Typed A> sfpi_inline A& operator sign##=(A& a, auto b) { return a = A((a sign b).get()); }

TILEFUSE_ASSIGNMENT(+) TILEFUSE_ASSIGNMENT(-) TILEFUSE_ASSIGNMENT(*) TILEFUSE_ASSIGNMENT(<<) TILEFUSE_ASSIGNMENT(>>)
TILEFUSE_ASSIGNMENT(&) TILEFUSE_ASSIGNMENT(|) TILEFUSE_ASSIGNMENT(^)

template <impl_::Typed A> sfpi_inline A operator++(A& a) { return a += 1; }
template <impl_::Typed A> sfpi_inline A operator--(A& a) { return a -= 1; }
template <impl_::Typed A> sfpi_inline A operator++(A& a, int) { const A before = a; a += 1; return before; }
template <impl_::Typed A> sfpi_inline A operator--(A& a, int) { const A before = a; a -= 1; return before; }
// clang-format on

#undef TILEFUSE_OPERATOR
#undef TILEFUSE_ASSIGNMENT

}  // namespace sfpi
