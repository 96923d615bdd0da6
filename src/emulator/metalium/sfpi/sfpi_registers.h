// Where SFPI's vectors come from and go to: DEST, the SFPU's own registers, and its constants.
#pragma once

#include "sfpi_conversions.h"

namespace sfpi {

enum class DataLayout {
    None = -1,
    Default,
    FSrcB,
    F32,
    F16a,
    F16b,
    I32,
    U32,
    U16,
    U8,
    SM32,
    SM16,
    SM8,
    M32,
    LO16,
    HI16
};
enum class LRegs : std::uint8_t { LReg0, LReg1, LReg2, LReg3, LReg4, LReg5, LReg6, LReg7, LRegCount };

namespace impl_ {

template <class Type>
constexpr DataLayout usual_layout() {
    using enum DataLayout;
    if (std::is_base_of_v<vFloat, Type>) {
        return std::is_same_v<Type, vFloat16a> ? F16a : (std::is_same_v<Type, vFloat16b> ? F16b : FSrcB);
    }
    if (std::is_base_of_v<vSMag, Type>) {
        return std::is_base_of_v<vSMag16, Type> ? SM16 : SM32;
    }
    return std::is_base_of_v<vUInt16, Type> ? U16 : I32;
}

/// A vector in DEST.
template <DataLayout Layout = DataLayout::Default>
struct InDest {
    template <class Type>
    static constexpr bool kGives = true;

    template <DataLayout Other = Layout>
    sfpi_inline InDest<Other> mode(int address_modifier = -1) const {
        return {row, address_modifier < 0 ? modifier : address_modifier};
    }

    template <class Type>
    sfpi_inline sfpu_t read() const {
        return exchanged<Type, true>(give<Call::Load>(TT_OP_SFPLOAD(0, format<Type>(), modifier, row % kRows)));
    }

    template <class Source>
    sfpi_inline void operator=(Source source) const {
        using Own = std::conditional_t<Whole<Source>, vInt, Common<Source, Source>>;
        using Type = std::conditional_t<Typed<Source>, Source, Own>;
        const sfpu_t value = exchanged<Type, false>(Type(source).get());
        trap<Call::Store>(TT_OP_SFPSTORE(0, format<Type>(), modifier, row % kRows), value.number);
    }
    sfpi_inline void operator=(const InDest& other) const { *this = vFloat(other); }

    Word row;
    int modifier = SFPLOAD_ADDR_MODE_NOINC;

private:
    static constexpr Word kRows = 1024;
    template <class Type>
    static constexpr DataLayout kLayout = Layout == DataLayout::Default ? usual_layout<Type>() : Layout;

    template <class Type>
    static consteval Word format() {
        // The instruction's mode for each DataLayout from FSrcB on.
        constexpr std::array<Word, 14> kModes{0, 3, 1, 2, 4, 4, 6, 5, 4, 8, 5, 4, 9, 7};
        return kModes.at(static_cast<int>(kLayout<Type>) - 1);
    }

    /// Between two's complement and a sign with a magnitude, if DEST has the one and the vector the other.
    template <class Type, bool Loads>
    static sfpi_inline sfpu_t exchanged(sfpu_t value) {
        constexpr bool has_sign = kLayout<Type> >= DataLayout::SM32 && kLayout<Type> <= DataLayout::SM8;
        constexpr bool is_integer = std::is_same_v<Type, vInt>;
        if constexpr (!(is_integer && has_sign) && !(std::is_same_v<Type, vSMag> && kLayout<Type> == DataLayout::I32)) {
            return value;
        } else if constexpr (is_integer == Loads) {
            return smag_to_int(vSMag(value)).get();
        } else {
            return int_to_smag(value).get();
        }
    }
};

struct DestFile {
    sfpi_inline InDest<> operator[](int index) const { return {index * SFP_DESTREG_STRIDE}; }
    sfpi_inline void operator++() const { *this += 1; }
    sfpi_inline void operator++(int) const { *this += 1; }
    sfpi_inline void operator+=(int vectors) const {
        if (vectors < -4 || vectors > 7) {
            tilefuse::abi::unsupported("moving dst_reg by more than its instruction can hold");
        }
        TT_INCRWC(0, vectors * SFP_DESTREG_STRIDE % 16, 0, 0);
    }
};

/// One of the SFPU's registers, as a vector of any type, or of the one given.
template <class Own = vVal>
struct InRegister {
    template <class Type>
    static constexpr bool kGives = std::is_same_v<Own, vVal> || std::is_same_v<Own, Type>;

    template <class Type>
    sfpi_inline sfpu_t read() const {
        return give<Call::ReadRegister>(index);
    }

    sfpi_inline void operator=(Own value) const { trap<Call::WriteRegister>(index, value.get().number); }
    sfpi_inline void operator=(const InRegister& other) const { *this = Own(other.read<Own>()); }
    sfpi_inline void in_use() const {}

    Word index;
};

struct RegisterFile {
    sfpi_inline InRegister<> operator[](LRegs name) const { return {static_cast<Word>(name)}; }
};

}  // namespace impl_

inline constexpr impl_::DestFile dst_reg;
inline constexpr impl_::RegisterFile l_reg;

inline constexpr impl_::InRegister<vFloat> vConst0{CREG_IDX_0}, vConst1{CREG_IDX_1}, vConstNeg1{CREG_IDX_NEG_1},
    vConst0p8373{CREG_IDX_0P837300003}, vConstFloatPrgm0{CREG_IDX_PRGM1}, vConstFloatPrgm1{CREG_IDX_PRGM2},
    vConstFloatPrgm2{CREG_IDX_PRGM3};
inline constexpr impl_::InRegister<vInt> vConstIntPrgm0{CREG_IDX_PRGM1}, vConstIntPrgm1{CREG_IDX_PRGM2},
    vConstIntPrgm2{CREG_IDX_PRGM3}, vConstTileId{CREG_IDX_TILEID};

}  // namespace sfpi
