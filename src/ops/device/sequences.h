// Our routines for the SFPU that are written as its instructions, for the functions that take most of a network's time.
//
// An init records the instructions for two vectors, and a call replays them over the tile. The two take turns, so no
// instruction waits for a product, and none of those that the chip fails to stall (the ISA documentation, SFPMAD.md)
// directly follows one. A tile then takes 32 cycles for each instruction, and 64 for each swap.
#pragma once

#include <cstdint>
#include <utility>

#include "api/compute/compute_kernel_api.h"
#include "sfpi.h"

namespace tilefuse::kernel::sequences {

// The chip's constant registers, and those that an init sets.
constexpr uint32_t kZero = 9;
constexpr uint32_t kOne = 10;
constexpr uint32_t kConstant[] = {6, 7, 12, 13, 14};  // NOLINT(*-avoid-c-arrays)
/// Each vector has so many registers. It is loaded into the first, and stored from there.
constexpr uint32_t kOwnRegisters = 3;

constexpr uint32_t multiply_add(uint32_t to, uint32_t a, uint32_t b, uint32_t c) {
    return TT_OP_SFPMAD(a, b, c, to, 0);
}
constexpr uint32_t multiply(uint32_t to, uint32_t a, uint32_t b) { return TT_OP_SFPMUL(a, b, kZero, to, 0); }
// The bound is a register above 7, which a swap does not write.
constexpr uint32_t at_least(uint32_t x, uint32_t bound) { return TT_OP_SFPSWAP(0, x, bound, 1); }
constexpr uint32_t at_most(uint32_t x, uint32_t bound) { return TT_OP_SFPSWAP(0, bound, x, 1); }

template <uint32_t Count>
struct Steps {
    static constexpr uint32_t kCount = Count;
    uint32_t words[Count];  // NOLINT(*-avoid-c-arrays)
};

#ifndef EXP_SCALE_BITS
#define EXP_SCALE_BITS 0x3F800000U
#endif

/// e to the power of x, which a kernel's `EXP_SCALE_BITS` scales first, for any x up to 0.69. It is good to 2.2e-3,
/// exact at 0, and 0 from -88 down.
///
/// With x = -(k + f) ln 2, the first step gives 2^127 (1 + (1 + k + f) / 128). That overflows where the result
/// underflows, so nothing has to be clamped. A shift makes it -2^(1 + k - 127) (1 + f). Taking those bits from the bits
/// of -(2^(1 - f) + f), as integers, leaves the bits of 2^-(k + f).
struct Exp {
    static constexpr float kConstants[] = {  // NOLINT(*-avoid-c-arrays)
        __builtin_bit_cast(float, EXP_SCALE_BITS) * -1.44269504F * 0x1p120F, 0x1.02p127F,
        // A polynomial in -(1 + f). At f = 0 it is -2, and at 1 just beyond, so that no difference is negative.
        -0x1.64p-2F, -0x1.0a6p0F, -0x1.58bp1F};

    static constexpr Steps<6> steps(uint32_t x, uint32_t fraction, uint32_t power) {
        return {{multiply_add(x, x, kConstant[0], kConstant[1]), TT_OP_SFPSHFT(7, 0, x, 1),
                 TT_OP_SFPSETEXP(127, x, fraction, 1), multiply_add(power, fraction, kConstant[2], kConstant[3]),
                 multiply_add(power, power, fraction, kConstant[4]),
                 TT_OP_SFPIADD(0, power, x, /*subtracts, and sets no flags*/ 6)}};
    }
};

/// `max(x, 0) - |x| q(|x|)^8`, where q is the cubic that brings it nearest to GELU, which is within 3.3e-4.
struct Gelu {
    static constexpr float kConstants[] = {4.6647824e-3F, -3.7951209e-2F, -8.9380845e-2F,  // NOLINT(*-avoid-c-arrays)
                                           0.91689861F, 5.5F};

    static constexpr Steps<10> steps(uint32_t x, uint32_t size, uint32_t tail) {
        return {{TT_OP_SFPABS(0, x, size, 1), at_most(size, kConstant[4]),
                 multiply_add(tail, size, kConstant[0], kConstant[1]), multiply_add(tail, tail, size, kConstant[2]),
                 multiply_add(tail, tail, size, kConstant[3]), multiply(tail, tail, tail), multiply(tail, tail, tail),
                 multiply(tail, tail, tail), at_least(x, kZero), TT_OP_SFPMAD(size, tail, x, x, /*negates*/ 1)}};
    }
};

struct HardSwish {
    static constexpr float kConstants[] = {1.0F / 6, 0.5F};  // NOLINT(*-avoid-c-arrays)

    static constexpr Steps<4> steps(uint32_t x, uint32_t gate, uint32_t /*spare*/) {
        return {{multiply_add(gate, x, kConstant[0], kConstant[1]), at_least(gate, kZero), at_most(gate, kOne),
                 multiply(x, x, gate)}};
    }
};

/// With the loads and the stores of both vectors.
template <class Function>
constexpr uint32_t kLength = 2 * (decltype(Function::steps(0, 0, 0))::kCount + 2);

template <class Function>
constexpr uint32_t word_at(uint32_t place) {
    const uint32_t step = place / 2;
    const uint32_t second = place % 2;
    const uint32_t x = second * kOwnRegisters;
    if (step == 0) {
        return TT_OP_SFPLOAD(x, 0, ADDR_MOD_7, 2 * second);
    }
    if (2 * step + 2 == kLength<Function>) {
        return TT_OP_SFPSTORE(x, 0, (second != 0 ? ADDR_MOD_6 : ADDR_MOD_7), 2 * second);
    }
    return Function::steps(x, x + 1, x + 2).words[step - 1];
}

template <uint32_t Word>
[[gnu::always_inline]] inline void issue() {
    TTI_INSN(Word);
}

/// A programmable constant is copied from register 0.
template <uint32_t Register, uint32_t Bits>
[[gnu::always_inline]] inline void set_constant() {
    constexpr bool kIsProgrammable = Register > kOne;
    constexpr uint32_t kLoaded = kIsProgrammable ? 0 : Register;
    issue<TT_OP_SFPLOADI(kLoaded, /*upper half*/ 8, (Bits >> 16))>();
    issue<TT_OP_SFPLOADI(kLoaded, /*lower half*/ 10, (Bits & 0xFFFF))>();
    if constexpr (kIsProgrammable) {
        issue<TT_OP_SFPCONFIG(0, Register, 0)>();
    }
}

template <class Function, uint32_t... Constant, uint32_t... Place>
inline void record(std::integer_sequence<uint32_t, Constant...> /*constants*/,
                   std::integer_sequence<uint32_t, Place...> /*places*/) {
    addr_mod_t{.dest = {.incr = 4}}.set(ADDR_MOD_6);
    (set_constant<kConstant[Constant], __builtin_bit_cast(uint32_t, Function::kConstants[Constant])>(), ...);
    issue<TT_OP_REPLAY(0, kLength<Function>, /*runs*/ 0, /*records*/ 1)>();
    (issue<word_at<Function>(Place)>(), ...);
}

template <class Function>
inline void init() {
    record<Function>(std::make_integer_sequence<uint32_t, sizeof(Function::kConstants) / sizeof(float)>{},
                     std::make_integer_sequence<uint32_t, kLength<Function>>{});
}

template <class Function>
inline void on_face() {
#pragma GCC unroll 4
    for (int pair = 0; pair < 4; ++pair) {
        issue<TT_OP_REPLAY(0, kLength<Function>, 0, 0)>();
    }
}

}  // namespace tilefuse::kernel::sequences
