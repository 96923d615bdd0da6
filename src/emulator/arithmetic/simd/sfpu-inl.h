// How the SFPU reads DEST and writes it back, round the functions themselves.
#if defined(TILEFUSE_SIMD_SFPU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_SFPU_INL_H
#undef TILEFUSE_SIMD_SFPU_INL_H
#else
#define TILEFUSE_SIMD_SFPU_INL_H
#endif

#include <cmath>

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/sfpu_functions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

HWY_INLINE Floats read_operand(const Tile& tile, size_t index) {
    return as_floats(flush_keeping_sign(load(&tile.bits[index])));
}

HWY_INLINE Ints as_stored(Ints bits, SfpuStore store_mode) {
    bits = flush_keeping_sign(bits);
    if (store_mode == SfpuStore::Fp32) {
        return bits;
    }
    const Ints truncated = bits & ints(leading_mask(kBf16MantissaBits));
    return store_mode == SfpuStore::TruncateToBf16 ? truncated
                                                   : hn::IfThenElse(is_nan(bits), truncated, round_to_even_bf16(bits));
}

/// Stores `bits_at(index)` in the faces that `options` names.
template <class BitsAt>
void write_faces(SfpuOptions options, Tile& out, const BitsAt& bits_at) {
    const DefaultFloatEnvironment environment;
    for (uint32_t index = 0; index < kTileElements; index += kLanes) {
        const uint32_t face = index / (kFaceSide * kTileSide) * 2 + index / kFaceSide % 2;
        if ((options.faces >> face & 1U) != 0) {
            store(as_stored(bits_at(index), options.store), &out.bits[index]);
        }
    }
}

template <Floats (*Function)(Floats)>
void apply(const Tile& in, const SfpuOptions& options, Tile& out) {
    write_faces(options, out,
                [&](size_t index) HWY_ATTR { return with_canonical_nan(Function(read_operand(in, index))); });
}

template <Floats (*Accurate)(Floats), Floats (*Approximate)(Floats)>
void apply(const Tile& in, const SfpuOptions& options, Tile& out) {
    (options.approximate ? apply<Approximate> : apply<Accurate>)(in, options, out);
}

inline void sfpu_unary(SfpuFunction function, const Tile& in, const SfpuOptions& options, Tile& out) {
    switch (function) {
        case SfpuFunction::Exp:
            return options.store == SfpuStore::RoundToBf16 ? apply<narrow_exp, approximate_exp>(in, options, out)
                                                           : apply<exp, approximate_exp>(in, options, out);
        case SfpuFunction::Reciprocal:
            return apply<reciprocal, approximate_reciprocal>(in, options, out);
        case SfpuFunction::Rsqrt:
            return apply<rsqrt, approximate_rsqrt>(in, options, out);
        case SfpuFunction::Sqrt:
            return apply<sqrt, approximate_sqrt>(in, options, out);
        case SfpuFunction::Gelu:
            return apply<gelu, approximate_gelu>(in, options, out);
        case SfpuFunction::GeluTanh:
            return apply<gelu_tanh, approximate_gelu_tanh>(in, options, out);
        case SfpuFunction::Tanh:
            return apply<tanh, approximate_tanh>(in, options, out);
        case SfpuFunction::Sigmoid:
            return apply<sigmoid, approximate_sigmoid>(in, options, out);
        case SfpuFunction::Erf:
            return apply<erf, approximate_erf>(in, options, out);
        case SfpuFunction::Log:
            return apply<log>(in, options, out);
    }
}

HWY_INLINE Ints combine(SfpuBinary operation, Floats left, Floats right) {
    switch (operation) {
        case SfpuBinary::Add:
            return with_canonical_nan(left + right);
        case SfpuBinary::Subtract:
            return with_canonical_nan(left - right);
        case SfpuBinary::ReverseSubtract:
            return with_canonical_nan(right - left);
        case SfpuBinary::Multiply:
            return with_canonical_nan(left * right);
        default:
            // The chip compares bit patterns, so a NaN lies beyond the infinity of its sign.
            const Ints left_keys = toggle_sort_order(as_ints(left));
            const Ints right_keys = toggle_sort_order(as_ints(right));
            return toggle_sort_order(operation == SfpuBinary::Max ? hn::Max(left_keys, right_keys)
                                                                  : hn::Min(left_keys, right_keys));
    }
}

inline void sfpu_binary(SfpuBinary operation, const Tile& left, const Tile& right, const SfpuOptions& options,
                        Tile& out) {
    write_faces(options, out, [&, operation](size_t index) HWY_ATTR {
        return combine(operation, read_operand(left, index), read_operand(right, index));
    });
}

inline void sfpu_scalar(SfpuBinary operation, const Tile& left, float right, const SfpuOptions& options, Tile& out) {
    const Floats spread = as_floats(flush_keeping_sign(as_ints(floats(right))));
    write_faces(options, out, [&, operation](size_t index) HWY_ATTR {
        return combine(operation, read_operand(left, index), spread);
    });
}

/// Rounds once on every host.
HWY_INLINE Floats fused_multiply_add(Floats left, Floats right, Floats addend) {
    if constexpr (HWY_NATIVE_FMA) {
        return hn::MulAdd(left, right, addend);
    } else {
        for (size_t lane = 0; lane < kLanes; ++lane) {
            const float sum =
                std::fma(hn::ExtractLane(left, lane), hn::ExtractLane(right, lane), hn::ExtractLane(addend, lane));
            addend = hn::InsertLane(addend, lane, sum);
        }
        return addend;
    }
}

inline void sfpu_multiply_add(const Tile& left, const Tile& right, const Tile& addend, const SfpuOptions& options,
                              Tile& out) {
    write_faces(options, out, [&](size_t index) HWY_ATTR {
        return with_canonical_nan(
            fused_multiply_add(read_operand(left, index), read_operand(right, index), read_operand(addend, index)));
    });
}

inline void sfpu_store(const Tile& results, const SfpuOptions& options, Tile& out) {
    write_faces(options, out, [&](size_t index) HWY_ATTR { return load(&results.bits[index]); });
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
