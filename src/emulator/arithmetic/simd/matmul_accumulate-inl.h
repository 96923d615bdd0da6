// Adds the group sums of a block to DEST, in floats. Each way takes the vectors for which it can prove itself right and
// leaves the others to the next.
#if defined(TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#undef TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#endif

#include <bit>

#include "emulator/arithmetic/simd/matmul_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// One bit for each vector of a block.
using VectorSet = uint32_t;

/// Where a block's rows lie in DEST.
struct BlockDest {
    std::array<uint32_t*, kBlockRows> rows;

    HWY_INLINE uint32_t* vector(size_t index) const { return rows[index / kRowVectors] + index % kRowVectors * kLanes; }
};

constexpr float power_of_two(int power) {
    return std::bit_cast<float>(static_cast<uint32_t>(in_exponent_field(kExponentBias + power)));
}

/// A 32-bit DEST at LoFi or HiFi2 mostly has room for every bit of every term. Nothing is rounded then, so the order of
/// the instructions does not matter and their result is the plain sum. Returns the vectors for which that is not so.
template <uint32_t kPhases>
VectorSet add_without_rounding(const BlockSums& sums, const BlockDest& dest) {
    // A sum may reach this many places above a rounder before it loses the last bit of that group's last phase.
    constexpr int kHeadroom = -phase_shift(kPhases - 1);
    // Times the highest rounder: covers that group's exponent, and all that a second phase can have left to add.
    constexpr float kSlack = (kPhases == 1 ? 1.0F : 3.9F) / 1.5F * power_of_two(-kRounderPlaces);
    VectorSet left_over = 0;
    HWY_UNROLL(4)
    for (size_t pair = 0; pair < kBlockVectors / 2; ++pair) {
        const RounderRange range = range_of(sums.rounders[pair]);
        // The clamps make a rounder that is out of range fail the test against the limit.
        const Codes limits =
            hn::Min(range.lowest + codes(kHeadroom * kCodeStep), codes(rounder_code(kHighestPower - kRounderPlaces)));
        const Codes highest = hn::Max(range.highest, codes(rounder_code(kLowestPower + kRounderPlaces)));
        HWY_UNROLL(2)
        for (size_t which = 0; which < 2; ++which) {
            const size_t vector = 2 * pair + which;
            const auto half_from = [&](size_t group) HWY_ATTR {
                const auto phase_sum = [&](size_t phase) HWY_ATTR {
                    return (sums.totals[vector][phase][group] - sums.rounder(vector, group)) +
                           (sums.totals[vector][phase][group + 1] - sums.rounder(vector, group + 1));
                };
                return kPhases == 1 ? phase_sum(0)
                                    : hn::MulAdd(phase_sum(1), floats(power_of_two(kHeadroom)), phase_sum(0));
            };
            const Floats first = half_from(0);
            const Floats second = half_from(2);
            const Floats held = as_floats(load(dest.vector(vector)));
            // No exponent along the way exceeds that of `top`.
            const Floats bound = hn::MulAdd(as_floats(widen(highest, which)), floats(kSlack), hn::Abs(held));
            const Floats top = as_floats(exponent_field(as_ints(bound + (hn::Abs(first) + hn::Abs(second)))));
            const Floats below_top = hn::Min(hn::Abs(held), top);
            const IntMask dest_loses_bits = hn::RebindMask(kInts, below_top + top - top != below_top);
            if (HWY_LIKELY(hn::AllFalse(kInts, hn::Or(as_ints(top) > widen(limits, which), dest_loses_bits)))) {
                store(as_ints(held + (first + second)), dest.vector(vector));
            } else {
                left_over |= 1U << vector;
            }
        }
    }
    return left_over;
}

/// One vector of DEST on its way through the instructions.
struct Running {
    Floats dest;
    Floats lowest_rounder;
    std::array<Floats, kGroups> rounders;
    /// Added to a group sum, sends its ties up.
    std::array<Floats, kGroups> biases;
    /// For each instruction of a phase, the larger of its two rounders.
    std::array<Ints, 2> instruction_rounders;
    size_t vector;
};

/// How far apart the groups' exponents may lie for two sums to fit above one rounder.
inline constexpr int kMaxSpread = 6;

/// Sets up `running`, and says whether the floats can take the vector.
template <DestWidth kWidth>
HWY_INLINE bool start_running(const BlockSums& sums, size_t vector, Ints held, Running& running) {
    constexpr int kMaxDestAboveRounder = 45;
    // A group of zeros counts as one so small that its rounding changes nothing.
    constexpr int kZerosBelowLowest = 30;
    // Between 2^-10 and 2^-8 of a group's last bit: small enough for any rounder in the spread, and not lost in the
    // sum.
    constexpr float kBiasPerRounder = 1.25F * power_of_two(-kMantissaBits - 10);

    const RounderRange range = range_of(sums.rounders[vector / 2]);
    const Ints lowest = widen(range.lowest, vector % 2);
    const Ints for_zeros = lowest - ints(in_exponent_field(kZerosBelowLowest));
    std::array<Ints, kGroups> raised;
    HWY_UNROLL(4)
    for (size_t group = 0; group < kGroups; ++group) {
        running.rounders[group] = sums.rounder(vector, group);
        raised[group] = hn::Max(as_ints(running.rounders[group]), for_zeros);
        running.biases[group] = as_floats(raised[group]) * floats(kBiasPerRounder);
    }
    running.instruction_rounders = {hn::Max(raised[0], raised[1]), hn::Max(raised[2], raised[3])};
    running.lowest_rounder = as_floats(lowest);
    running.dest = as_floats(held);
    running.vector = vector;

    auto unfit =
        hn::Or(range.lowest<codes(rounder_code(kLowestPower)), range.highest> codes(rounder_code(kHighestPower)));
    if constexpr (kWidth == DestWidth::k32Bit) {
        unfit = hn::Or(unfit, range.highest - range.lowest > codes(kMaxSpread * kCodeStep));
    }
    const Ints dest_room = lowest + ints(in_exponent_field(kMaxDestAboveRounder)) - magnitude_of(held);
    return hn::AllFalse(kInts, (widen(hn::VecFromMask(kCodeLanes, unfit), vector % 2) | dest_room) < hn::Zero(kInts));
}

/// left + right with ties away from zero, where `left` is a multiple of the last bit of whichever is larger.
HWY_INLINE Floats sum_with_ties_away(Floats left, Floats right) {
    const Floats sum = left + right;
    const Floats error = left - (sum - right);
    // This is the other neighbour at a tie, and else the same.
    const Floats other = hn::MulAdd(error, floats(kNudgeAway), sum);
    return hn::BitCast(kFloats, hn::Max(hn::BitCast(kUnsigned, sum), hn::BitCast(kUnsigned, other)));
}

/// Rounds DEST, ties away from zero, to kMantissaBits below the exponent of the products that `rounder` serves.
HWY_INLINE Floats align_wide_dest(Floats dest, Ints rounder) {
    constexpr float kJustBelowHalf = 0x1.FFFFFEp-2F;
    const Ints unit = exponent_field(rounder) - ints(in_exponent_field(kRounderPlaces + kMantissaBits));
    const Floats per_unit = as_floats(ints(in_exponent_field(2 * kExponentBias)) - unit);
    return hn::Trunc(hn::MulAdd(dest, per_unit, hn::CopySignToAbs(floats(kJustBelowHalf), dest))) * as_floats(unit);
}

/// One instruction: `half` says which 16 of the 32 products it covers.
template <DestWidth kWidth>
HWY_INLINE void run_instruction(const BlockSums& sums, uint32_t phase, size_t half, Running& running) {
    const Floats scale = floats(power_of_two(-phase_shift(phase)));
    const auto add_groups = [&](Floats total) HWY_ATTR {
        HWY_UNROLL(2)
        for (size_t group = 2 * half; group < 2 * half + 2; ++group) {
            const Floats sum = sums.totals[running.vector][phase][group] - running.rounders[group];
            total = hn::MulAdd(sum + running.biases[group], scale, total);
        }
        return total;
    };
    const Ints dest_exponent = exponent_field(as_ints(running.dest));
    if constexpr (kWidth == DestWidth::k16Bit) {
        const Floats rounder =
            hn::Max(product_rounder(dest_exponent), as_floats(running.instruction_rounders[half]) * scale);
        const Floats total = add_groups(add_away(running.dest, rounder)) - rounder;
        running.dest = as_floats(round_float_away(as_ints(total), kBf16MantissaBits));
    } else {
        // The groups round at DEST's last bit. If that is finer than their own, any rounder that keeps theirs will do.
        const Floats rounder = hn::Max(as_floats(dest_exponent | ints(kHiddenBit / 2)), running.lowest_rounder * scale);
        const Floats groups = add_groups(rounder) - rounder;
        // After phase 0, DEST has no bits below what a later phase keeps.
        const Floats aligned =
            phase == 0 ? align_wide_dest(running.dest, running.instruction_rounders[half]) : running.dest;
        running.dest = sum_with_ties_away(aligned, groups);
    }
}

/// Follows the chip instruction by instruction. Returns the vectors whose exponents are too extreme or too far apart.
template <DestWidth kWidth>
VectorSet add_with_rounding(const BlockSums& sums, uint32_t phases, VectorSet vectors, const BlockDest& dest) {
    std::array<Running, kBlockVectors> running;
    size_t count = 0;
    for (VectorSet rest = vectors; rest != 0; rest &= rest - 1) {
        const size_t vector = std::countr_zero(rest);
        count += start_running<kWidth>(sums, vector, load(dest.vector(vector)), running[count]) ? 1 : 0;
    }
    // An instruction is a long chain of dependent steps, so the vectors take turns.
    for (uint32_t phase = 0; phase < phases; ++phase) {
        HWY_UNROLL(2)
        for (size_t half = 0; half < 2; ++half) {
            for (size_t index = 0; index < count; ++index) {
                run_instruction<kWidth>(sums, phase, half, running[index]);
            }
        }
    }
    for (size_t index = 0; index < count; ++index) {
        // A group that underflows by just so much has a NaN for its rounder.
        if (hn::AllFalse(kFloats, hn::IsNaN(running[index].dest))) {
            store(as_ints(running[index].dest), dest.vector(running[index].vector));
            vectors &= ~(1U << running[index].vector);
        }
    }
    return vectors;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
