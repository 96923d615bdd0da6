// Look-up tables: a straight line, given by slope and intercept, for each of three or six ranges of a vector's size.
#pragma once

#include "sfpi_vectors.h"

namespace sfpi {

enum class LutSign { Update, Retain = SFPLUT_MOD0_SGN_RETAIN };
enum class LutMode { Fp8x3, Fp16x3, Fp32x3, Fp16x6_HWM3, Fp16x6_HWM4 };

namespace impl_ {

enum class Pair { SlopeAndIntercept, Slopes, Intercepts };

/// Two coefficients of `Width` bits each. A whole number is taken for its bits.
template <int Width, Pair Kind>
class sLut {
public:
    sfpi_inline sLut(auto first, auto second)
        : bits_(Kind == Pair::SlopeAndIntercept ? bits_of(first) << Width | bits_of(second)
                                                : bits_of(second) << Width | bits_of(first)) {}
    sfpi_inline Word get() const { return bits_; }

private:
    static constexpr Word kAll = (1U << Width) - 1;

    static constexpr Word bits_of(Whole auto bits) { return bits & kAll; }
    static sfpi_inline Word bits_of(sLut<Width, Pair::SlopeAndIntercept> line) {
        return line.get() >> (Kind == Pair::Slopes ? Width : 0) & kAll;
    }
    /// 16 bits are like an fp16, with zero in the place of infinity. 8 bits count their exponent down from 1.0.
    static constexpr Word bits_of(std::floating_point auto value) {
        constexpr int kFraction = Width == 16 ? 10 : 4;
        const Word rounded = ((float_as_uint(value) & 0x7FFFFFFF) >> (22 - kFraction)) + 1 >> 1;
        const int exponent = static_cast<int>(rounded >> kFraction) - 127;
        const Word fraction = rounded % (1U << kFraction);
        const Word sign = float_as_uint(value) >> 31 << (Width - 1);
        if (Width == 16) {
            return sign |
                   (exponent < -15 ? 0x7C00 : (exponent > 15 ? 0x7BFF : (exponent + 15) << kFraction | fraction));
        }
        return sign | (exponent < -6 ? 0xFF : (exponent > 0 ? 0x0F : -exponent << kFraction | fraction));
    }

    Word bits_;
};

template <int Width, Pair Kind>
class vLut : public vVal {
public:
    sfpi_inline explicit vLut(sfpu_t value) : vVal(value) {}
    sfpi_inline vLut(sLut<Width, Kind> pair) : vVal(constant(pair.get())) {}
    sfpi_inline vLut(auto first, auto second) : vLut(sLut<Width, Kind>(first, second)) {}
    sfpi_inline vLut(SourceOf<vLut> auto source) : vVal(source.template read<vLut>()) {}
};

sfpi_inline vFloat look_up(Word instruction, vFloat x, vVal r0, vVal r1, vVal r2, vVal r4 = {}, vVal r5 = {},
                           vVal r6 = {}) {
    return give<Call::LookUp>(instruction, x.get().number, r0.get().number, r1.get().number, r2.get().number,
                              r4.get().number, r5.get().number, r6.get().number);
}

constexpr Word wide_look_up(Word table, LutSign sign) { return TT_OP_SFPLUTFP32(0, table | static_cast<Word>(sign)); }

}  // namespace impl_

using sLut8si = impl_::sLut<8, impl_::Pair::SlopeAndIntercept>;
using sLut16si = impl_::sLut<16, impl_::Pair::SlopeAndIntercept>;
using sLut16ss = impl_::sLut<16, impl_::Pair::Slopes>;
using sLut16ii = impl_::sLut<16, impl_::Pair::Intercepts>;
using vLut8si = impl_::vLut<8, impl_::Pair::SlopeAndIntercept>;
using vLut16si = impl_::vLut<16, impl_::Pair::SlopeAndIntercept>;
using vLut16ss = impl_::vLut<16, impl_::Pair::Slopes>;
using vLut16ii = impl_::vLut<16, impl_::Pair::Intercepts>;

struct vLut32si {
    sfpi_inline vLut32si(vFloat s, vFloat i) : slope(s), intercept(i) {}
    vFloat slope, intercept;
};
using sLut32si = vLut32si;

sfpi_inline vFloat lut(vFloat x, vLut8si a, vLut8si b, vLut8si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(TT_OP_SFPLUT(0, sign, 0), x, a, b, c);
}

sfpi_inline vFloat lut(vFloat x, vLut16si a, vLut16si b, vLut16si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(impl_::wide_look_up(SFPLUTFP32_MOD0_FP16_3ENTRY_TABLE, sign), x, a, b, c);
}

sfpi_inline vFloat lut(vFloat x, vLut32si a, vLut32si b, vLut32si c, LutSign sign = LutSign::Retain) {
    return impl_::look_up(impl_::wide_look_up(SFPLUTFP32_MOD0_FP32_3ENTRY_TABLE, sign), x, a.slope, b.slope, c.slope,
                          a.intercept, b.intercept, c.intercept);
}

template <LutMode Mode = LutMode::Fp16x6_HWM3>
sfpi_inline vFloat lut(vFloat x, vLut16ss s01, vLut16ii i01, vLut16ss s23, vLut16ii i23, vLut16ss s45, vLut16ii i45,
                       LutSign sign = LutSign::Retain) {
    constexpr unsigned kTable =
        Mode == LutMode::Fp16x6_HWM4 ? SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE2 : SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE1;
    return impl_::look_up(impl_::wide_look_up(kTable, sign), x, s01, s23, s45, i01, i23, i45);
}

// The earlier names, of which those that end in `_sign` leave the result its own sign.
#define TILEFUSE_EARLIER_TABLES(suffix, sign)                                                                       \
    sfpi_inline vFloat lut##suffix(vFloat x, vUInt a, vUInt b, vUInt c) {                                           \
        return impl_::look_up(TT_OP_SFPLUT(0, sign, 0), x, a, b, c);                                                \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vUInt a, vUInt b, vUInt c) {                                          \
        return impl_::look_up(impl_::wide_look_up(SFPLUTFP32_MOD0_FP16_3ENTRY_TABLE, sign), x, a, b, c);            \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vFloat s0, vFloat s1, vFloat s2, vFloat i0, vFloat i1, vFloat i2) {   \
        return lut(x, vLut32si(s0, i0), vLut32si(s1, i1), vLut32si(s2, i2), sign);                                  \
    }                                                                                                               \
    sfpi_inline vFloat lut2##suffix(vFloat x, vUInt s01, vUInt s23, vUInt s45, vUInt i01, vUInt i23, vUInt i45,     \
                                    int table = 1) {                                                                \
        const unsigned mode = table == 1 ? SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE1 : SFPLUTFP32_MOD0_FP16_6ENTRY_TABLE2; \
        return impl_::look_up(impl_::wide_look_up(mode, sign), x, s01, s23, s45, i01, i23, i45);                    \
    }

TILEFUSE_EARLIER_TABLES(, LutSign::Retain)
TILEFUSE_EARLIER_TABLES(_sign, LutSign::Update)

#undef TILEFUSE_EARLIER_TABLES

}  // namespace sfpi
