// Our own routines for the SFPU, in SFPI. Each works in place on the tile of DEST at which it is started.
//
// The SFPU has 32 lanes. `dst_reg[2 * band + parity]` is the even or the odd columns of a band of four rows of a face,
// and each face has four bands.
//
// Signs are tested as integers. A float comparison with 0 compiles to an instruction that the vendor's simulator
// refuses, and so do upstream's forms of these routines.
#pragma once

#include <cstdint>

#include "api/compute/compute_kernel_api.h"
#include "sfpi.h"

namespace tilefuse::kernel::routines {

using sfpi::as;
using sfpi::dst_reg;
using sfpi::vFloat;
using sfpi::vInt;
using sfpi::vUInt;

constexpr int kFaceVectors = 8;
constexpr int kTileVectors = 4 * kFaceVectors;

inline void set_no_constants() {}

/// For `decay`. A number of more than 16 bits takes two instructions to load, and none from these registers.
inline void set_decay_constants() {
    // A sum with this is rounded to a whole number, which then stands in its low bits as fp32's exponent would.
    sfpi::vConstFloatPrgm0 = 0x1.8p23F + 127;
    sfpi::vConstFloatPrgm1 = -1.44269504F;     // -1 / log(2)
    sfpi::vConstFloatPrgm2 = -2.12194440e-4F;  // log(2) - kShortLog2
}

/// e to the power of -`size`, which is not negative. Without `Fp32` it is good to 1e-4.
template <bool Fp32>
sfpi_inline vFloat decay(vFloat size) {
    // Its product with a small whole number is exact.
    constexpr float kShortLog2 = 0.693359375F;
    // At 88 the exponent is 0, and so is the result.
    size = sfpi::min(size, 88.0F);
    const vFloat exponent = size * sfpi::vConstFloatPrgm1 + sfpi::vConstFloatPrgm0;
    const vFloat halvings = sfpi::vConstFloatPrgm0 - exponent;
    // The polynomials have the least relative error, with coefficients of 16 bits where those will do.
    vFloat rest;
    vFloat slope;
    if constexpr (Fp32) {
        rest = halvings * kShortLog2 - size;
        rest = halvings * sfpi::vConstFloatPrgm2 + rest;
        slope = rest * 1.487731934e-3F + 8.377075195e-3F;
        slope = rest * slope + 4.165649414e-2F;
        slope = rest * slope + 0.1666644067F;
        slope = rest * slope + 0.5F;
        slope = rest * slope + 1.0F;
    } else {
        rest = size * sfpi::vConstFloatPrgm1 + halvings;
        slope = rest * 5.465698242e-2F + 0.2421875F;
        slope = rest * slope + kShortLog2;
    }
    return (rest * slope + 1.0F) * as<vFloat>(as<vUInt>(exponent) << 23);
}

/// Each of Newton's steps doubles the 7 bits of the guess.
template <bool Fp32>
sfpi_inline vFloat reciprocal(vFloat x) {
    vFloat result = sfpi::approx_recip(x);
    result = (1.0F - x * result) * result + result;
    if constexpr (Fp32) {
        result = (1.0F - x * result) * result + result;
    }
    return result;
}

/// 1 / (1 + e^-x), of any x but NaN. Nothing in it overflows, and small results keep their relative accuracy.
template <bool Fp32>
sfpi_inline vFloat logistic(vFloat x) {
    const vFloat small = decay<Fp32>(sfpi::setsgn(x, 0));
    vFloat result = reciprocal<Fp32>(small + 1.0F);
    v_if(as<vInt>(x) < 0) { result *= small; }
    v_endif;
    return result;
}

template <bool Fp32>
sfpi_inline vFloat sigmoid(vFloat x) {
    vFloat result = logistic<Fp32>(x);
    v_if(sfpi::is_nan(x)) { result = x; }
    v_endif;
    return result;
}

template <bool Fp32>
sfpi_inline vFloat silu(vFloat x) {
    return x * logistic<Fp32>(x);
}

sfpi_inline vFloat inverse_root(vFloat x) {
    // Halving the bits halves the logarithm, which gives 1 / sqrt(x) to 4 bits. Two of Newton's steps make that 17.
    vFloat inverse = as<vFloat>(vInt(0x5F3759DF) - as<vInt>(as<vUInt>(x) >> 1));
    inverse *= 1.5F - (x * inverse) * (inverse * 0.5F);
    inverse *= 1.5F - (x * inverse) * (inverse * 0.5F);
    return inverse;
}

sfpi_inline vFloat square_root(vFloat x) {
    const vFloat inverse = inverse_root(x);
    vFloat root = x * inverse;
    root = (1.0F - root * inverse) * (root * 0.5F) + root;
    v_if(sfpi::is_inf(x)) { root = x; }
    v_endif;
    v_if(as<vInt>(x) < 0 && (as<vInt>(x) << 1) != 0) { root = as<vFloat>(vInt(0x7FC00000)); }
    v_endif;
    return root;
}

template <vFloat (*Function)(vFloat)>
inline void each_element() {
#pragma GCC unroll 1
    for (int vector = 0; vector < kTileVectors; ++vector) {
        dst_reg[0] = Function(dst_reg[0]);
        dst_reg++;
    }
}

/// Copies the first row over the others.
inline void spread_row() {
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part) {
        const int first = part / 2 * kFaceVectors + part % 2;
        // The transposition gives the first vector the first rows of all four.
        vFloat row = dst_reg[first];
        vFloat second = row;
        vFloat third = row;
        vFloat fourth = row;
        sfpi::subvec_transp(row, second, third, fourth);
#pragma GCC unroll 4
        for (int band = 0; band < 4; ++band) {
            dst_reg[first + 2 * band] = row;
            dst_reg[first + 2 * band + 2 * kFaceVectors] = row;
        }
    }
}

/// Copies the first column over the others.
inline void spread_column() {
    // The register holds twice each lane's number, and a row has 8 lanes.
    const vInt place = vInt(sfpi::vConstTileId) << 28;
#pragma GCC unroll 8
    for (int band = 0; band < 8; ++band) {
        const int first = band / 4 * 2 * kFaceVectors + band % 4 * 2;
        vFloat column = dst_reg[first];
        v_if(place != 0) {
#pragma GCC unroll 7
            for (int step = 0; step < 7; ++step) {
                column = vFloat(sfpi::subvec_shflror1(column));
            }
        }
        v_endif;
        dst_reg[first] = column;
        dst_reg[first + 1] = column;
        dst_reg[first + kFaceVectors] = column;
        dst_reg[first + kFaceVectors + 1] = column;
    }
}

/// Calls `visit` at the first vector of each band of the tile's left faces. Its addresses are then constants, which the
/// processor need not work out.
template <class Visit>
sfpi_inline void each_left_band(const Visit& visit) {
#pragma GCC unroll 1
    for (int half = 0; half < 2; ++half) {
#pragma GCC unroll 1
        for (int band = 0; band < 4; ++band) {
            visit();
            dst_reg += 2;
        }
        // Past the right face. One instruction moves by three vectors at most.
        dst_reg += 3;
        dst_reg += 3;
        dst_reg += 2;
    }
}

/// Divides the `Tiles` tiles after this one by it, to 14 bits. Each of its rows holds one number, which is above 0.
template <int Tiles>
inline void divide_by_rows() {
    each_left_band([]() __attribute__((always_inline)) {
        const vFloat factor = reciprocal<false>(dst_reg[0]);
#pragma GCC unroll 4
        for (int face = 0; face < 2 * Tiles; ++face) {
            const int place = (1 + face / 2) * kTileVectors + face % 2 * kFaceVectors;
            vFloat even = dst_reg[place];
            vFloat odd = dst_reg[place + 1];
            even *= factor;
            odd *= factor;
            dst_reg[place] = even;
            dst_reg[place + 1] = odd;
        }
    });
}

/// From LayerNorm's sums of d, in the first column of this tile, and of d^2, in that of the next, to the offset and the
/// gain that give d a mean of 0 and a variance of 1. They are good to 1e-5. With `SplitsGain` there is no offset: the
/// next tile gets the gain's first 7 bits, which are all that HiFi2 takes of it, and this tile the rest.
template <bool SplitsGain>
inline void find_norm_factors(uint32_t inverse_width_bits, uint32_t eps_bits) {
    const vFloat inverse_width = as<vFloat>(vUInt(inverse_width_bits));
    const vFloat eps = as<vFloat>(vUInt(eps_bits));
    each_left_band([&]() __attribute__((always_inline)) {
        const vFloat mean = vFloat(dst_reg[0]) * inverse_width;
        const vFloat gain = inverse_root(vFloat(dst_reg[kTileVectors]) * inverse_width + eps - mean * mean);
        if constexpr (SplitsGain) {
            const vFloat high = as<vFloat>(as<vUInt>(gain) >> 17 << 17);
            dst_reg[0] = gain - high;
            dst_reg[kTileVectors] = high;
        } else {
            dst_reg[0] = -mean * gain;
            dst_reg[kTileVectors] = gain;
        }
    });
}

}  // namespace tilefuse::kernel::routines
