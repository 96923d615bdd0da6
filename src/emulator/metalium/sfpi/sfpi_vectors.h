// SFPI's types of vector, and its conditions.
#pragma once

#include <concepts>
#include <type_traits>

#include "ckernel_ops.h"
#include "sfpi_constants.h"

#define sfpi_inline TILEFUSE_API

namespace sfpi {

class vFloat;
class vInt;
class vUInt;
class vSMag;

namespace impl_ {

using tilefuse::abi::Opcode;
using tilefuse::abi::trap;
using tilefuse::abi::Word;
using Call = tilefuse::abi::Vector;

/// A vector of no type.
struct sfpu_t {
    Word number;
};

class vVal {
public:
    sfpi_inline vVal(sfpu_t value = {0}) : value_(value) {}
    vVal(const vVal&) = default;
    /// Under a condition, the lanes that it leaves out keep what they had.
    sfpi_inline vVal& operator=(const vVal& other) {
        value_.number = trap<Call::Assign>(value_.number, other.value_.number);
        return *this;
    }
    sfpi_inline sfpu_t get() const { return value_; }

private:
    sfpu_t value_;
};

template <class T>
concept Typed = std::is_base_of_v<vVal, T>;
template <class T>
concept Whole = std::is_integral_v<T> ||(std::is_enum_v<T>&& std::is_convertible_v<T, int>);
/// A place from which a `Type` can be read: an element of `dst_reg` or `l_reg`, or a constant register.
template <class T, class Type>
concept SourceOf = T::template kGives<Type>;

template <Call Number>
sfpi_inline sfpu_t give(auto... words) {
    return {trap<Number>(static_cast<Word>(words)...)};
}

sfpi_inline sfpu_t constant(Word bits) { return give<Call::Constant>(bits, __builtin_constant_p(bits)); }
constexpr Word float_as_uint(float value) { return __builtin_bit_cast(Word, value); }

/// An instruction, with vectors for the operands that the chip's manual calls VC, VB or VD, and VA.
template <Opcode Code>
sfpi_inline sfpu_t apply(Word mode, Word immediate, vVal c, vVal b = {}, vVal a = {}) {
    return give<Call::Lanewise>(tilefuse::abi::encode<Code, 12, 0>(immediate & 0xFFF, mode), c.get().number,
                                b.get().number, a.get().number);
}

/// A float in 16 bits. A whole number is taken for its bits.
template <int ExponentBits>
class ShortFloat {
public:
    sfpi_inline ShortFloat(Whole auto bits) : bits_(bits & 0xFFFF) {}
    sfpi_inline ShortFloat(std::floating_point auto value) : bits_(shorten(float_as_uint(value))) {}
    sfpi_inline Word get() const { return bits_; }
    sfpi_inline ShortFloat negate() const { return bits_ ^ 0x8000; }
    sfpi_inline Word widened() const {
        return ExponentBits == 8 ? bits_ << 16 : (bits_ >> 15 << 31) | (((bits_ & 0x7FFF) << 13) + (112 << 23));
    }

private:
    static constexpr Word shorten(Word bits) {
        const int rebiased = static_cast<int>(((bits & 0x7FFFFFFF) + 0x1000) >> 13) - (112 << 10);
        return ExponentBits == 8 ? bits >> 16 : (bits >> 31 << 15) | std::clamp(rebiased, 0, 0x7FFF);
    }

    Word bits_;
};

/// A vector whose values are known to fit a narrower format.
template <class Wide, int Bits>
class vNarrow : public Wide {
public:
    vNarrow() = default;
    sfpi_inline explicit vNarrow(sfpu_t value) : Wide(value) {}
    template <class Scalar>
    requires(!Typed<Scalar> && !SourceOf<Scalar, vNarrow> && std::is_constructible_v<Wide, Scalar>) sfpi_inline
        explicit vNarrow(Scalar value)
        : Wide(value) {}
    sfpi_inline vNarrow(SourceOf<vNarrow> auto source) : Wide(source.template read<vNarrow>()) {}
};

}  // namespace impl_

using sFloat16a = impl_::ShortFloat<5>;
using sFloat16b = impl_::ShortFloat<8>;
using s2vFloat16a = sFloat16a;
using s2vFloat16b = sFloat16b;

/// Either of the two, chosen at run time.
class s2vFloat16 {
public:
    enum Format { fp16b, fp16a };

    sfpi_inline s2vFloat16(auto value, Format format = fp16b) requires std::is_arithmetic_v<decltype(value)>
        : bits_(format == fp16a ? sFloat16a(value).widened() : sFloat16b(value).widened()) {}
    sfpi_inline impl_::Word widened() const { return bits_; }

private:
    impl_::Word bits_;
};

namespace impl_ {
template <class T>
concept Short = std::is_same_v<T, sFloat16a> || std::is_same_v<T, sFloat16b> || std::is_same_v<T, s2vFloat16>;
}

using vFloat16a = impl_::vNarrow<vFloat, 11>;
using vFloat16b = impl_::vNarrow<vFloat, 8>;
using vMag = impl_::vNarrow<vUInt, 31>;
using vUInt16 = impl_::vNarrow<vMag, 16>;
using vUInt8 = impl_::vNarrow<vUInt16, 8>;
using vSMag16 = impl_::vNarrow<vSMag, 16>;
using vSMag8 = impl_::vNarrow<vSMag16, 8>;

class vFloat : public impl_::vVal {
public:
    vFloat() = default;
    sfpi_inline vFloat(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vFloat(float value) : vVal(impl_::constant(impl_::float_as_uint(value))) {}
    sfpi_inline vFloat(impl_::Short auto value) : vVal(impl_::constant(value.widened())) {}
    sfpi_inline vFloat(impl_::SourceOf<vFloat> auto source) : vVal(source.template read<vFloat>()) {}
};

class vUInt : public impl_::vVal {
public:
    vUInt() = default;
    sfpi_inline vUInt(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vUInt(impl_::Whole auto value) : vVal(impl_::constant(value)) {}
    sfpi_inline vUInt(std::same_as<vInt> auto other) : vVal(other.get()) {}
    sfpi_inline vUInt(impl_::SourceOf<vUInt> auto source) : vVal(source.template read<vUInt>()) {}
};

class vInt : public impl_::vVal {
public:
    vInt() = default;
    sfpi_inline vInt(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline vInt(impl_::Whole auto value) : vVal(impl_::constant(value)) {}
    sfpi_inline vInt(std::derived_from<vUInt> auto other) : vVal(other.get()) {}
    sfpi_inline vInt(impl_::SourceOf<vInt> auto source) : vVal(source.template read<vInt>()) {}
};

/// An integer as a sign and a magnitude.
class vSMag : public impl_::vVal {
public:
    vSMag() = default;
    sfpi_inline explicit vSMag(impl_::sfpu_t value) : vVal(value) {}
    sfpi_inline explicit vSMag(impl_::Whole auto value)
        : vVal(impl_::constant(value < 0 ? 0x80000000 | -value : value)) {}
    sfpi_inline vSMag(std::derived_from<vMag> auto other) : vVal(other.get()) {}
    sfpi_inline vSMag(impl_::SourceOf<vSMag> auto source) : vVal(source.template read<vSMag>()) {}
};

class vBool {
public:
    sfpi_inline explicit vBool(impl_::sfpu_t condition) : number_(condition.number) {}
    template <impl_::Typed Integers>
    requires(!std::is_base_of_v<vFloat, Integers>) sfpi_inline vBool(Integers value)
        : vBool(impl_::give<impl_::Call::Compare>(tilefuse::abi::Comparison::NotEqual, false, value.get().number,
                                                  impl_::constant(0).number)) {}
    sfpi_inline impl_::Word get() const { return number_; }
    /// 1 where it holds, and 0 elsewhere.
    sfpi_inline operator vInt() const;

private:
    impl_::Word number_;
};

namespace impl_ {

sfpi_inline vBool combine(tilefuse::abi::Logic logic, vBool a, vBool b) {
    return vBool(give<Call::Combine>(logic, a.get(), b.get()));
}

/// From a `v_if` or `v_block` to its end.
class Block {
public:
    sfpi_inline Block& open() {
        ++depth_;
        trap<Call::Open>();
        return *this;
    }
    sfpi_inline Block& otherwise() {
        trap<Call::Otherwise>();
        return *this;
    }
    sfpi_inline void narrow(vBool condition) { trap<Call::Narrow>(condition.get()); }
    sfpi_inline ~Block() {
        for (; depth_ > 0; --depth_) {
            trap<Call::Close>();
        }
    }

private:
    int depth_ = 0;
};

}  // namespace impl_

sfpi_inline vBool::operator vInt() const {
    vInt result = 0;
    impl_::Block block;
    block.open().narrow(*this);
    return result = 1;
}

sfpi_inline vBool operator&&(vBool a, vBool b) { return impl_::combine(tilefuse::abi::Logic::And, a, b); }
sfpi_inline vBool operator||(vBool a, vBool b) { return impl_::combine(tilefuse::abi::Logic::Or, a, b); }
sfpi_inline vBool operator!(vBool a) { return impl_::combine(tilefuse::abi::Logic::Not, a, a); }

// Hints to the vendor's compiler.
sfpi_inline vBool nearby(vBool condition) { return condition; }
struct lreg_pressure {
    lreg_pressure(bool /*rises*/ = true) {}
};

template <impl_::Typed Type>
sfpi_inline Type as(impl_::vVal value) {
    return Type(value.get());
}

template <impl_::Typed Type>
sfpi_inline Type as(auto source) requires(!impl_::Typed<decltype(source)> &&
                                          !std::is_same_v<decltype(source), impl_::sfpu_t>) {
    return Type(source.template read<Type>());
}

template <impl_::Typed Type>
sfpi_inline Type reinterpret(auto value) {
    return as<Type>(value);
}

}  // namespace sfpi

// clang-format off
#define v_block { ::sfpi::impl_::Block sfpi_block; sfpi_block.open();
#define v_and(...) sfpi_block.narrow(__VA_ARGS__);
#define v_endblock }
#define v_if(...) v_block v_and(__VA_ARGS__) {
#define v_elseif(...) } sfpi_block.otherwise().open().narrow(__VA_ARGS__); {
#define v_else } sfpi_block.otherwise(); {
#define v_endif } }
// clang-format on
