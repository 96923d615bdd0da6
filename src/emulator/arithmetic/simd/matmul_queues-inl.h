// Adds group sums to DEST instruction by instruction, with the chip's roundings. An instruction is a long chain of
// dependent steps, so vectors wait in a queue until there are enough of them to take turns.
#if defined(TILEFUSE_SIMD_MATMUL_QUEUES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_QUEUES_INL_H
#undef TILEFUSE_SIMD_MATMUL_QUEUES_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_QUEUES_INL_H
#endif

#include <span>

#include "emulator/arithmetic/simd/integer_unit-inl.h"
#include "emulator/arithmetic/simd/matmul_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

inline constexpr size_t kQueueLength = 8;

/// The quicker way, for exponents that are neither extreme nor far apart.
template <DestWidth kWidth, uint32_t kPhases>
class FloatQueue {
public:
    /// Returns false, and does nothing, if the floats cannot take the vector.
    HWY_INLINE bool try_add(const VectorSums<kPhases>& sums, Ints held, uint32_t* dest) {
        const std::array coarsest = {hn::Max(as_ints(sums.rounders[0]), as_ints(sums.rounders[1])),
                                     hn::Max(as_ints(sums.rounders[2]), as_ints(sums.rounders[3]))};
        if (HWY_UNLIKELY(!none_negative(margins(sums, hn::Max(coarsest[0], coarsest[1])) |
                                        range_margins(held, kLowestDestPower, kDestPowers)))) {
            return false;
        }
        Waiting& waiting = waiting_[count_];
        waiting.dest = dest;
        waiting.value = as_floats(held);
        waiting.coarsest = coarsest;
        HWY_UNROLL(4)
        for (size_t group = 0; group < kGroups; ++group) {
            HWY_UNROLL(4)
            for (uint32_t phase = 0; phase < kMaxPhases; ++phase) {
                if (phase < kPhases) {
                    waiting.terms[phase][group] = nudge_up(sums.sum(phase, group), coarsest[group / 2],
                                                           phase_scale(phase) * power_of_two(-kMaxSpread));
                }
            }
        }
        if (++count_ == kQueueLength) {
            flush();
        }
        return true;
    }

    HWY_NOINLINE void flush() {
        const std::span queue(waiting_.data(), count_);
        run_phase<true>(0, queue);
        for (uint32_t phase = 1; phase < kPhases; ++phase) {
            run_phase<false>(phase, queue);
        }
        for (const Waiting& waiting : queue) {
            store(as_ints(waiting.value), waiting.dest);
        }
        count_ = 0;
    }

private:
    /// Any further apart, and two group sums could carry a rounder that keeps all their bits out of its binade.
    static constexpr int kMaxSpread = 6;
    // From these up, no value along the way is so small that the rounder of a group of zeros would change it.
    static constexpr int kLowestPower = kVanishingPower + phase_shift(kMaxPhases - 1);
    static constexpr int kLowestDestPower = kVanishingPower;

    struct Waiting {
        Floats value;
        /// For each pair of groups, the rounder of the larger one in phase 0.
        std::array<Ints, kGroups / 2> coarsest;
        /// Nudged up.
        std::array<std::array<Floats, kGroups>, kPhases> terms;
        uint32_t* dest;
    };

    /// Negative where a group is NaN, or is not zeros and lies too low.
    static HWY_INLINE Ints margins(const VectorSums<kPhases>& sums, Ints highest) {
        const Ints above_zeros = as_ints(floats(kAboveRounderOfZeros));
        // Less that, the rounder of zeros wraps round to the top.
        auto lowest = hn::Set(kUnsigned, INT32_MAX);
        HWY_UNROLL(4)
        for (const Floats rounder : sums.rounders) {
            lowest = hn::Min(lowest, hn::BitCast(kUnsigned, as_ints(rounder) - above_zeros));
        }
        const Ints floor = hn::Max(exponent_field(highest) - ints(in_exponent_field(kMaxSpread)),
                                   as_ints(floats(power_of_two(kLowestPower + kRounderPlaces))));
        const auto& totals = sums.totals[0];
        return (hn::BitCast(kInts, lowest) - (floor - above_zeros)) |
               (ints(kInfinity) - magnitude_of(as_ints(totals[0] + totals[1] + (totals[2] + totals[3]))));
    }

    template <bool kIsFirst>
    static HWY_INLINE void run_phase(uint32_t phase, std::span<Waiting> queue) {
        const Ints shift = ints(in_exponent_field(phase_shift(phase)));
        const Ints finest_shift = shift + ints(in_exponent_field(kMaxSpread));
        for (size_t pair = 0; pair < kGroups / 2; ++pair) {
            for (Waiting& waiting : queue) {
                const Floats* terms = &waiting.terms[phase][2 * pair];
                waiting.value = accumulate_in_floats<kWidth, kIsFirst>(
                    waiting.value, waiting.coarsest[pair] - shift, waiting.coarsest[pair] - finest_shift,
                    [terms](Floats total) HWY_ATTR { return total + terms[0] + terms[1]; });
            }
        }
    }

    std::array<Waiting, kQueueLength> waiting_;
    size_t count_ = 0;
};

/// The way that is right for all values.
template <DestWidth kWidth, uint32_t kPhases>
class IntegerQueue {
public:
    /// `src_a` is the top of the vector's columns, and `src_b_row` its row.
    HWY_NOINLINE void add(const VectorSums<kPhases>& sums, const uint32_t* src_a, const uint32_t* src_b_row,
                          uint32_t* dest) {
        PendingVector& waiting = waiting_[count_];
        waiting.dest = dest;
        HWY_UNROLL(4)
        for (size_t group = 0; group < kGroups; ++group) {
            if (HWY_LIKELY(hn::AllFalse(kFloats, hn::IsNaN(sums.totals[0][group])))) {
                read_terms(sums, group, waiting.sums[group]);
            } else {
                const size_t inner = group * kGroupSize;
                waiting.sums[group] = sum_group(src_a + inner * kTileSide, src_b_row + inner, kPhases);
            }
        }
        if (++count_ == kQueueLength) {
            flush();
        }
    }

    void flush() {
        run_instructions<kWidth>({waiting_.data(), count_}, kPhases);
        count_ = 0;
    }

private:
    static HWY_INLINE void read_terms(const VectorSums<kPhases>& sums, size_t group, PhaseSums& terms) {
        const Ints exponents = hn::ShiftRight<kMantissaBits>(as_ints(sums.rounders[group]));
        const IntMask is_zero = hn::RebindMask(kInts, sums.rounders[group] < floats(kAboveRounderOfZeros));
        HWY_UNROLL(4)
        for (uint32_t phase = 0; phase < kPhases; ++phase) {
            const Floats rounder = sums.rounders[group] * floats(phase_scale(phase));
            terms[phase] = {hn::IfThenZeroElse(is_zero, exponents - ints(kRounderPlaces + phase_shift(phase))),
                            as_ints(rounder + sums.sum(phase, group)) - as_ints(rounder)};
        }
    }

    std::array<PendingVector, kQueueLength> waiting_;
    size_t count_ = 0;
};

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
