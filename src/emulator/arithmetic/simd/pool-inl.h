// The pooling instructions behind a reduction.
#if defined(TILEFUSE_SIMD_POOL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_POOL_INL_H
#undef TILEFUSE_SIMD_POOL_INL_H
#else
#define TILEFUSE_SIMD_POOL_INL_H
#endif

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/reduction.h"
#include "emulator/arithmetic/simd/integer_unit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline Ints column_sums(Ints dest, const uint32_t* columns, const uint32_t* scaler_row, MatrixOptions options) {
    const uint32_t phases = phase_count(options.fidelity);
    const PhaseSums first = sum_group(columns, scaler_row, phases);
    const PhaseSums second = sum_group(columns + size_t{kGroupSize} * kTileSide, scaler_row + kGroupSize, phases);
    for (uint32_t phase = 0; phase < phases; ++phase) {
        dest = accumulate(dest, first[phase], second[phase], options.dest);
    }
    return dest;
}

/// Scaled values are compared at half their bit pattern, which leaves room for a ninth exponent bit.
HWY_INLINE Ints sort_keys(Ints bits, int scaler_exponent) {
    const Ints magnitudes = hn::ShiftRight<1>(magnitude_of(bits)) + ints(in_exponent_field(scaler_exponent) / 2);
    return magnitudes ^ hn::BroadcastSignBit(bits);
}

inline Ints column_maxima(Ints dest, const uint32_t* columns, const uint32_t* scaler_row, DestWidth width) {
    Ints best = sort_keys(dest, kExponentBias);
    for (size_t row = 0; row < kFaceSide; ++row) {
        // A zero in the scaler leaves that row out.
        if (const int scaler_exponent = exponent_of(scaler_row[row]); scaler_exponent != 0) {
            const Ints bits = load(columns + row * kTileSide);
            best = hn::Max(best, hn::IfThenZeroElse(is_zero(exponent_field(bits)), sort_keys(bits, scaler_exponent)));
        }
    }
    const Ints magnitudes =
        hn::ShiftLeft<1>(best ^ hn::BroadcastSignBit(best)) - ints(in_exponent_field(kExponentBias));
    const Ints kept = ints(precision_mask(width == DestWidth::k32Bit ? Precision::Tf32 : Precision::Bf16));
    return hn::IfThenZeroElse(is_zero(best), (sign_of(best) | magnitude_of(magnitudes)) & kept);
}

inline void pool_face(const uint32_t* face, const uint32_t* scaler_row, const ReduceOptions& options,
                      FaceRow& running) {
    const DefaultFloatEnvironment environment;
    for (size_t column = 0; column < kFaceSide; column += kLanes) {
        const Ints dest = load(&running.bits[column]);
        store(options.pool == Pool::Max ? column_maxima(dest, face + column, scaler_row, options.matrix.dest)
                                        : column_sums(dest, face + column, scaler_row, options.matrix),
              &running.bits[column]);
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
