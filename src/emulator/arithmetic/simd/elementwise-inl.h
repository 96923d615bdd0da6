// Element-wise sums and products. Ordinary values that replace DEST take a short path in floats.
#if defined(TILEFUSE_SIMD_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_ELEMENTWISE_INL_H
#undef TILEFUSE_SIMD_ELEMENTWISE_INL_H
#else
#define TILEFUSE_SIMD_ELEMENTWISE_INL_H
#endif

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/float_unit-inl.h"
#include "emulator/arithmetic/simd/integer_unit-inl.h"
#include "emulator/arithmetic/simd/unpacker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// The general path. SrcB's sign is already flipped for a difference.
HWY_NOINLINE Ints combine_in_integers(const uint32_t* src_a, Ints src_b, const ElementwiseOptions& options, Ints dest) {
    if (options.operation == Elementwise::Multiply) {
        const uint32_t phases = phase_count(options.matrix.fidelity);
        const PhaseSums products = sum_products(
            src_a, [&](size_t /*index*/) HWY_ATTR { return src_b; }, 1, phases);
        for (uint32_t phase = 0; phase < phases; ++phase) {
            dest = accumulate(dest, products[phase], no_terms(), options.matrix.dest);
        }
        return dest;
    }
    const Ints exponents = hn::Max(exponents_of(load(src_a)), exponents_of(src_b));
    const Ints sums = aligned_significands(load(src_a), exponents, kProductFractionBits) +
                      aligned_significands(src_b, exponents, kProductFractionBits);
    return accumulate(dest, {exponents, sums}, no_terms(), options.matrix.dest);
}

/// Whether every lane is zero or far enough from both ends of the range for the float paths.
HWY_INLINE bool are_moderate(Ints src_a, Ints src_b) {
    const Ints magnitudes_a = magnitude_of(src_a);
    const Ints magnitudes_b = magnitude_of(src_b);
    // Less one, a zero is the largest magnitude of all.
    const Ints smallest = hn::Min(magnitude_of(magnitudes_a - ints(1)), magnitude_of(magnitudes_b - ints(1)));
    const IntMask too_small = smallest < ints(in_exponent_field(kExponentBias - 40));
    const IntMask too_large = hn::Max(magnitudes_a, magnitudes_b) > ints(in_exponent_field(kExponentBias + 50));
    return hn::AllFalse(kInts, hn::Or(too_small, too_large));
}

HWY_INLINE Ints add_in_floats(Ints src_a, Ints src_b, DestWidth width) {
    const Floats rounder = product_rounder(hn::Max(exponent_field(src_a), exponent_field(src_b)));
    const Floats sums = add_away(as_floats(src_b), add_away(as_floats(src_a), rounder)) - rounder;
    return width == DestWidth::k32Bit ? as_ints(sums) : round_float_away(as_ints(sums), kBf16MantissaBits);
}

HWY_INLINE Ints multiply_in_floats(Ints src_a, Ints src_b, uint32_t phases, DestWidth width) {
    const Slices a = slice_src_a(src_a);
    const Slices b = slice_src_b(src_b);
    // Adding +0 turns -0 into +0.
    Floats dest = hn::MulAdd(a.high, b.high, hn::Zero(kFloats));
    if (width == DestWidth::k16Bit) {
        dest = as_floats(round_float_away(as_ints(dest), kBf16MantissaBits));
    }
    HWY_UNROLL(3)
    for (uint32_t phase = 1; phase < kMaxPhases; ++phase) {
        if (phase >= phases) {
            break;
        }
        const Floats products = (takes_low_src_a(phase) ? a.low : a.high) * (takes_low_src_b(phase) ? b.low : b.high);
        if (width == DestWidth::k32Bit) {
            dest += products;  // All four phases together have 21 bits.
            continue;
        }
        // DEST holds the first phase, so its exponent is the common one. The bias, far below a product's last bit,
        // sends ties up.
        const Floats rounder = product_rounder(exponent_field(as_ints(dest)));
        const Floats biased = hn::MulAdd(rounder, floats(0x1p-36F), products);
        dest = as_floats(round_float_away(as_ints(rounder + dest + biased - rounder), kBf16MantissaBits));
    }
    return as_ints(dest);
}

template <class InFloats>
void combine_tiles(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest,
                   const InFloats& in_floats) {
    const Ints flip = ints(options.operation == Elementwise::Subtract ? kSignBit : 0);
    const bool accumulates = options.accumulate;
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        const Ints bits_a = load(&src_a.bits[index]);
        const Ints bits_b = load(&src_b.bits[index]) ^ flip;
        const Ints held = accumulates ? load(&dest.bits[index]) : hn::Zero(kInts);
        const bool is_short = hn::AllTrue(kInts, is_zero(held)) && are_moderate(bits_a, bits_b);
        store(HWY_LIKELY(is_short) ? in_floats(bits_a, bits_b)
                                   : combine_in_integers(&src_a.bits[index], bits_b, options, held),
              &dest.bits[index]);
    }
}

inline void elementwise(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest) {
    const DefaultFloatEnvironment environment;
    Tile spread;
    if (options.broadcast != Broadcast::None) {
        broadcast(src_b, options.broadcast, spread);
    }
    const Tile& second = options.broadcast == Broadcast::None ? src_b : spread;
    const DestWidth width = options.matrix.dest;
    const uint32_t phases = phase_count(options.matrix.fidelity);
    if (options.operation == Elementwise::Multiply) {
        combine_tiles(src_a, second, options, dest,
                      [=](Ints a, Ints b) HWY_ATTR { return multiply_in_floats(a, b, phases, width); });
    } else {
        combine_tiles(src_a, second, options, dest,
                      [=](Ints a, Ints b) HWY_ATTR { return add_in_floats(a, b, width); });
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
