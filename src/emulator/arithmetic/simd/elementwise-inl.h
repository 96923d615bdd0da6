// Element-wise sums and products: in floats for ordinary values, and in integers for the rest.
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
inline HWY_NOINLINE Ints combine_in_integers(Ints src_a, Ints src_b, const ElementwiseOptions& options, Ints dest) {
    if (options.operation == Elementwise::Multiply) {
        const uint32_t phases = phase_count(options.matrix.fidelity);
        const PhaseSums products = sum_products<1>([&](size_t /*index*/) HWY_ATTR { return src_a; },
                                                   [&](size_t /*index*/) HWY_ATTR { return src_b; }, phases);
        for (uint32_t phase = 0; phase < phases; ++phase) {
            dest = accumulate(dest, products[phase], no_terms(), options.matrix.dest);
        }
        return dest;
    }
    const Ints exponents = hn::Max(exponents_of(src_a), exponents_of(src_b));
    const Ints sums = aligned_significands(src_a, exponents, kProductFractionBits) +
                      aligned_significands(src_b, exponents, kProductFractionBits);
    return accumulate(dest, {exponents, sums}, no_terms(), options.matrix.dest);
}

/// The float paths take operands that are zero or within 2^40 of 1, either way.
inline constexpr int kOperandPowers = 40;

/// Adds one term with `rounder`'s unit to DEST. A zero's rounder may be anything below those of ordinary values.
template <DestWidth kWidth, bool kIsFirstPhase>
HWY_INLINE Floats add_term(Floats dest, Floats term, Ints rounder) {
    rounder = hn::Max(rounder, product_rounder(as_ints(floats(power_of_two(-kDestPowers)))));
    return accumulate_in_floats<kWidth, kIsFirstPhase>(
        dest, rounder, rounder, [&](Floats total) HWY_ATTR { return total + nudge_up(term, rounder); });
}

template <DestWidth kWidth>
HWY_INLINE Floats as_dest(Floats exact) {
    return kWidth == DestWidth::k32Bit ? exact : as_floats(round_float_away(as_ints(exact), kBf16MantissaBits));
}

template <DestWidth kWidth>
HWY_INLINE Floats add_in_floats(Ints src_a, Ints src_b, Floats dest, bool dest_is_zero) {
    const Ints rounder = product_rounder(hn::Max(exponent_field(src_a), exponent_field(src_b)));
    const Floats sums = add_away(as_floats(src_b), add_away(as_floats(src_a), as_floats(rounder))) - as_floats(rounder);
    return dest_is_zero ? as_dest<kWidth>(sums) : add_term<kWidth, true>(dest, sums, rounder);
}

template <DestWidth kWidth>
HWY_INLINE Floats multiply_in_floats(Ints src_a, Ints src_b, uint32_t phases, Floats dest, bool dest_is_zero) {
    const Slices a = slice_src_a(src_a);
    const Slices b = slice_src_b(src_b);
    const Ints rounder = product_rounder(as_ints(as_floats(exponent_field(src_a)) * as_floats(exponent_field(src_b))));
    // Adding +0 turns -0 into +0.
    dest = dest_is_zero ? as_dest<kWidth>(hn::MulAdd(a.high, b.high, hn::Zero(kFloats)))
                        : add_term<kWidth, true>(dest, a.high * b.high, rounder);
    HWY_UNROLL(3)
    for (uint32_t phase = 1; phase < kMaxPhases; ++phase) {
        if (phase >= phases) {
            break;
        }
        const Floats products = (takes_low_src_a(phase) ? a.low : a.high) * (takes_low_src_b(phase) ? b.low : b.high);
        // All four phases together have 21 bits, which a 32-bit DEST holds if it holds nothing else.
        dest = dest_is_zero && kWidth == DestWidth::k32Bit
                   ? dest + products
                   : add_term<kWidth, false>(dest, products, rounder - ints(in_exponent_field(phase_shift(phase))));
    }
    return dest;
}

/// Whether each value is zero or within 2^powers of 1, either way.
HWY_INLINE bool is_ordinary(const Tile& tile, uint32_t kept_bits, int powers) {
    Ints largest = hn::Zero(kInts);
    auto below_least = hn::Set(kUnsigned, ~0U);  // Less one, a zero is the largest of all.
    HWY_UNROLL(4)
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        const Ints magnitudes = load(&tile.bits[index]) & ints(kept_bits & kMagnitudeMask);
        largest = hn::Max(largest, magnitudes);
        below_least = hn::Min(below_least, hn::BitCast(kUnsigned, magnitudes - ints(1)));
    }
    return none_negative(range_margins(largest, -powers, powers) |
                         range_margins(hn::BitCast(kInts, below_least) + ints(1), -powers, powers));
}

template <DestWidth kWidth, bool kMultiplies>
void combine_tiles(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest) {
    const Ints in_source = ints(precision_mask(Precision::Tf32));
    const Ints flip = ints(options.operation == Elementwise::Subtract ? kSignBit : 0);
    const uint32_t phases = phase_count(options.matrix.fidelity);
    const auto in_floats = [&](Ints bits_a, Ints bits_b, Ints held, bool dest_is_zero, uint32_t count) HWY_ATTR {
        return as_ints(kMultiplies ? multiply_in_floats<kWidth>(bits_a, bits_b, count, as_floats(held), dest_is_zero)
                                   : add_in_floats<kWidth>(bits_a, bits_b, as_floats(held), dest_is_zero));
    };
    const bool accumulates = options.accumulate;
    // Without a branch, the long chains of several vectors overlap.
    const auto whole_tile = [&](auto adds_to_dest, auto count) HWY_ATTR {
        HWY_UNROLL(2)
        for (size_t index = 0; index < kTileElements; index += kLanes) {
            store(in_floats(load(&src_a.bits[index]) & in_source, (load(&src_b.bits[index]) & in_source) ^ flip,
                            load(&dest.bits[index]), !adds_to_dest, count),
                  &dest.bits[index]);
        }
    };
    const uint32_t kept = precision_mask(Precision::Tf32);
    if ((!kMultiplies || phases == 2) && is_ordinary(src_a, kept, kOperandPowers) &&
        is_ordinary(src_b, kept, kOperandPowers) && (!accumulates || is_ordinary(dest, ~0U, kDestPowers))) {
        const std::integral_constant<uint32_t, 2> two;
        return accumulates ? whole_tile(std::true_type(), two) : whole_tile(std::false_type(), two);
    }
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        const Ints bits_a = load(&src_a.bits[index]) & in_source;
        const Ints bits_b = (load(&src_b.bits[index]) & in_source) ^ flip;
        const Ints held = accumulates ? load(&dest.bits[index]) : hn::Zero(kInts);
        const Ints margins = range_margins(bits_a, -kOperandPowers, kOperandPowers) |
                             range_margins(bits_b, -kOperandPowers, kOperandPowers);
        const bool dest_is_zero = !accumulates || hn::AllTrue(kInts, is_zero(held));
        const bool is_in_range =
            none_negative(dest_is_zero ? margins : margins | range_margins(held, -kDestPowers, kDestPowers));
        store(HWY_LIKELY(is_in_range) ? in_floats(bits_a, bits_b, held, dest_is_zero, phases)
                                      : combine_in_integers(bits_a, bits_b, options, held),
              &dest.bits[index]);
    }
}

inline void elementwise(const Tile& src_a, const Tile& src_b, const ElementwiseOptions& options, Tile& dest) {
    const DefaultFloatEnvironment environment;
    Tile spread;
    if (options.broadcast != Broadcast::None) {
        broadcast(src_b, options.broadcast, spread);
    }
    const bool is_wide = options.matrix.dest == DestWidth::k32Bit;
    const auto add = is_wide ? combine_tiles<DestWidth::k32Bit, false> : combine_tiles<DestWidth::k16Bit, false>;
    const auto multiply = is_wide ? combine_tiles<DestWidth::k32Bit, true> : combine_tiles<DestWidth::k16Bit, true>;
    (options.operation == Elementwise::Multiply ? multiply : add)(
        src_a, options.broadcast == Broadcast::None ? src_b : spread, options, dest);
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
