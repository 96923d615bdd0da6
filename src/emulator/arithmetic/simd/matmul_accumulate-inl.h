// Adds the group sums of a block to DEST, in floats. Each way takes the vectors for which it can prove itself right and
// leaves the others to the next.
#if defined(TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#undef TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_ACCUMULATE_INL_H
#endif

#include <span>

#include "emulator/arithmetic/simd/matmul_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// One bit for each vector of a block.
using VectorSet = uint32_t;

constexpr VectorSet both_of(size_t pair) { return 0b11U << (2 * pair); }

/// Where a block's rows lie in DEST.
struct BlockDest {
    std::array<uint32_t*, kBlockRows> rows;

    HWY_INLINE uint32_t* vector(size_t index) const { return rows[index / kRowVectors] + index % kRowVectors * kLanes; }
};

/// The exact sum of a group's first one or two phases.
template <uint32_t kPhases>
HWY_INLINE Floats group_sum(const BlockSums& sums, size_t vector, size_t group) {
    constexpr float kScale = power_of_two(-phase_shift(1));
    const auto& totals = sums.totals[vector];
    const Floats rounder = sums.rounder(vector, group);
    if constexpr (kPhases == 1) {
        return totals[0][group] - rounder;
    } else if constexpr (HWY_NATIVE_FMA) {
        return hn::MulAdd(totals[1][group], floats(kScale),
                          hn::NegMulAdd(rounder, floats(1 + kScale), totals[0][group]));
    } else {
        return (totals[1][group] - rounder) * floats(kScale) + (totals[0][group] - rounder);
    }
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
        uint32_t* target = dest.vector(2 * pair);
        std::array<Floats, 2> results;
        IntMask rounds = hn::FirstN(kInts, 0);
        HWY_UNROLL(2)
        for (size_t which = 0; which < 2; ++which) {
            const size_t vector = 2 * pair + which;
            const Floats first = group_sum<kPhases>(sums, vector, 0) + group_sum<kPhases>(sums, vector, 1);
            const Floats second = group_sum<kPhases>(sums, vector, 2) + group_sum<kPhases>(sums, vector, 3);
            const Floats held = as_floats(load(target + which * kLanes));
            results[which] = held + (first + second);
            // No exponent along the way exceeds that of `top`.
            const Floats bound = hn::MulAdd(as_floats(widen(highest, which)), floats(kSlack), hn::Abs(held));
            const Ints top = exponent_field(as_ints(bound + hn::Abs(first) + hn::Abs(second)));
            const Floats below_top = as_floats(hn::Min(as_ints(hn::Abs(held)), top));
            const auto dest_loses_bits = below_top + as_floats(top) - as_floats(top) != below_top;
            rounds = hn::Or(rounds, hn::Or(top > widen(limits, which), hn::RebindMask(kInts, dest_loses_bits)));
        }
        if (HWY_LIKELY(hn::AllFalse(kInts, rounds))) {
            store(as_ints(results[0]), target);
            store(as_ints(results[1]), target + kLanes);
        } else {
            left_over |= both_of(pair);
        }
    }
    return left_over;
}

/// A pair of DEST vectors on its way through the instructions.
struct Running {
    std::array<Floats, 2> dest;
    RounderRange range;
    size_t pair;
    VectorSet vectors;  ///< Those of the two whose result counts.
};

/// One instruction, on the groups from `first_group` on.
template <DestWidth kWidth, bool kIsFirstPhase>
HWY_INLINE void run_instruction(const BlockSums& sums, uint32_t phase, size_t first_group, Running& running) {
    const Floats scale = floats(power_of_two(-phase_shift(phase)));
    const Codes shift = codes(phase_shift(phase) * kCodeStep);
    const std::array rounders = {sums.rounders[running.pair][first_group],
                                 sums.rounders[running.pair][first_group + 1]};
    // Two groups of zeros count as ones so small that rounding at them changes nothing.
    const Codes larger = hn::Max(hn::Max(rounders[0], rounders[1]), codes(rounder_code(-kDestPowers)));
    const Codes lowest = hn::Min(running.range.lowest, larger);
    HWY_UNROLL(2)
    for (size_t which = 0; which < 2; ++which) {
        const auto add_groups = [&](Floats total) HWY_ATTR {
            HWY_UNROLL(2)
            for (size_t index = 0; index < 2; ++index) {
                const Floats sum = sums.totals[2 * running.pair + which][phase][first_group + index] -
                                   as_floats(widen(rounders[index], which));
                total = hn::MulAdd(nudge_up(sum, widen(lowest, which)), scale, total);
            }
            return total;
        };
        running.dest[which] = accumulate_in_floats<kWidth, kIsFirstPhase>(
            running.dest[which], widen(larger - shift, which), widen(lowest - shift, which), add_groups);
    }
}

/// Which of a pair's two vectors, as bits 0 and 1, the floats can take.
HWY_INLINE VectorSet suitable_vectors(const Running& running) {
    // Any further apart, and two group sums could carry the lowest rounder out of its binade.
    constexpr int kMaxSpread = 6;
    const auto [lowest, highest] = running.range;
    const Codes ceiling = hn::Min(lowest + codes(kMaxSpread * kCodeStep), codes(rounder_code(kHighestPower)));
    const Codes margins = (lowest - codes(rounder_code(kLowestPower))) | hn::SaturatedSub(ceiling, highest);
    const auto suits = [&](size_t which) HWY_ATTR {
        return none_negative(widen(margins, which) |
                             range_margins(as_ints(running.dest[which]), -kDestPowers, kDestPowers));
    };
    return (suits(0) ? 0b01U : 0U) | (suits(1) ? 0b10U : 0U);
}

/// Follows the chip instruction by instruction. Returns the vectors whose exponents are too extreme or too far apart.
template <DestWidth kWidth>
VectorSet add_with_rounding(const BlockSums& sums, uint32_t phases, VectorSet vectors, const BlockDest& dest) {
    std::array<Running, kBlockVectors / 2> pairs;
    Running* end = pairs.data();
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
        if ((vectors & both_of(pair)) != 0) {
            end->dest = {as_floats(load(dest.vector(2 * pair))), as_floats(load(dest.vector(2 * pair) + kLanes))};
            end->range = range_of(sums.rounders[pair]);
            end->pair = pair;
            end->vectors = vectors & suitable_vectors(*end) << (2 * pair);
            end += end->vectors != 0 ? 1 : 0;
        }
    }
    const std::span active(pairs.data(), end);
    // An instruction is a long chain of dependent steps, so the pairs take turns.
    for (size_t group = 0; group < kGroups; group += 2) {
        for (Running& running : active) {
            run_instruction<kWidth, true>(sums, 0, group, running);
        }
    }
    for (uint32_t phase = 1; phase < phases; ++phase) {
        for (size_t group = 0; group < kGroups; group += 2) {
            for (Running& running : active) {
                run_instruction<kWidth, false>(sums, phase, group, running);
            }
        }
    }
    for (const Running& running : active) {
        HWY_UNROLL(2)
        for (size_t which = 0; which < 2; ++which) {
            const VectorSet member = 1U << (2 * running.pair + which);
            // A group that underflows by just so much has a NaN for its rounder.
            if ((running.vectors & member) != 0 && hn::AllFalse(kFloats, hn::IsNaN(running.dest[which]))) {
                store(as_ints(running.dest[which]), dest.vector(2 * running.pair) + which * kLanes);
                vectors -= member;
            }
        }
    }
    return vectors;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
