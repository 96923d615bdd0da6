// Adds group sums to DEST instruction by instruction, with the chip's roundings, in floats.
#if defined(TILEFUSE_SIMD_MATMUL_ROUNDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_ROUNDING_INL_H
#undef TILEFUSE_SIMD_MATMUL_ROUNDING_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_ROUNDING_INL_H
#endif

#include <span>

#include "emulator/arithmetic/simd/matmul_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// How far apart the exponents of an element's four groups may lie. Near ones take two thirds of the steps.
enum class Spread : uint8_t { Near, Any };

/// Any further apart, and two group sums could carry a rounder that keeps all their bits out of its binade.
inline constexpr int kNearPowers = 6;

/// Whether the floats can take a vector at all: no group is NaN, and DEST is not extreme.
template <uint32_t kPhases>
HWY_INLINE bool suits_floats(const VectorSums<kPhases>& sums, Ints held) {
    const auto& totals = sums.totals[0];
    return none_negative(range_margins(held, kVanishingPower, kDestPowers) |
                         (ints(kInfinity) - magnitude_of(as_ints(totals[0] + totals[1] + (totals[2] + totals[3])))));
}

/// Groups of zeros aside. The others must also be so large that rounding at kVanishingPower changes none of their sums.
template <uint32_t kPhases>
HWY_INLINE bool groups_are_near(const VectorSums<kPhases>& sums) {
    constexpr int kLowestPower = kVanishingPower + phase_shift(kMaxPhases - 1);
    // Less this, the rounder of zeros wraps round to the top.
    const Ints above_zeros = as_ints(floats(kAboveRounderOfZeros));
    auto lowest = hn::Set(kUnsigned, INT32_MAX);
    HWY_UNROLL(4)
    for (const Floats rounder : sums.rounders) {
        lowest = hn::Min(lowest, hn::BitCast(kUnsigned, as_ints(rounder) - above_zeros));
    }
    const Ints highest = exponent_field(hn::Max(sums.coarser_rounder(0), sums.coarser_rounder(1)));
    const Ints floor = hn::Max(highest - ints(in_exponent_field(kNearPowers)),
                               as_ints(floats(power_of_two(kLowestPower + kRounderPlaces))));
    return none_negative(hn::BitCast(kInts, lowest) - (floor - above_zeros));
}

/// An instruction is a long chain of dependent steps, so vectors wait here until there are enough to take turns.
template <DestWidth kWidth, uint32_t kPhases, Spread kSpread>
class RoundingQueue {
public:
    HWY_INLINE void add(const VectorSums<kPhases>& sums, Ints held, uint32_t* dest) {
        Waiting& waiting = waiting_[count_];
        waiting.dest = dest;
        waiting.value = as_floats(held);
        HWY_UNROLL(2)
        for (size_t pair = 0; pair < kGroupPairs; ++pair) {
            const Ints rounder = sums.coarser_rounder(pair);
            waiting.sizes[pair] = kSpread == Spread::Near ? rounder : exponent_of_rounder(rounder);
            HWY_UNROLL(8)
            for (uint32_t term = 0; term < 2 * kMaxPhases; ++term) {
                if (const uint32_t phase = term / 2; phase < kPhases) {
                    const Floats sum = sums.sum(phase, 2 * pair + term % 2);
                    const float finest_scale = phase_scale(phase) * power_of_two(-kNearPowers);
                    waiting.terms[phase][pair][term % 2] =
                        kSpread == Spread::Near ? nudge_up(sum, rounder, finest_scale) : sum;
                }
            }
        }
        if (++count_ == kLength) {
            flush();
        }
    }

    HWY_NOINLINE void flush() {
        const std::span queue(waiting_.data(), count_);
        run_phase</*kIsFirst=*/true>(0, queue);
        for (uint32_t phase = 1; phase < kPhases; ++phase) {
            run_phase</*kIsFirst=*/kSpread == Spread::Any>(phase, queue);
        }
        for (const Waiting& waiting : queue) {
            store(as_ints(waiting.value), waiting.dest);
        }
        count_ = 0;
    }

private:
    static constexpr size_t kLength = 8;

    struct Waiting {
        Floats value;
        /// For each pair of groups in phase 0: the coarser rounder if they are near, and else the larger exponent.
        std::array<Ints, kGroupPairs> sizes;
        /// By phase and pair. Those of near groups are nudged up.
        std::array<std::array<std::array<Floats, 2>, kGroupPairs>, kPhases> terms;
        uint32_t* dest;
    };

    /// Zeros count as so small that rounding at them changes no value along the way.
    static HWY_INLINE Ints exponent_of_rounder(Ints rounder) {
        return hn::IfThenElse(rounder < as_ints(floats(kAboveRounderOfZeros)),
                              as_ints(floats(power_of_two(phase_shift(kMaxPhases - 1) - kDestPowers))),
                              exponent_field(rounder) - ints(in_exponent_field(kRounderPlaces)));
    }

    template <bool kIsFirst>
    static HWY_INLINE void run_phase(uint32_t phase, std::span<Waiting> queue) {
        const Ints shift = ints(in_exponent_field(phase_shift(phase)));
        const Ints finest_shift = shift + ints(in_exponent_field(kNearPowers));
        for (size_t pair = 0; pair < kGroupPairs; ++pair) {
            for (Waiting& waiting : queue) {
                const auto& terms = waiting.terms[phase][pair];
                const Ints size = waiting.sizes[pair];
                if constexpr (kSpread == Spread::Near) {
                    waiting.value = accumulate_in_floats<kWidth, kIsFirst>(
                        waiting.value, size - shift, size - finest_shift,
                        [&terms](Floats total) HWY_ATTR { return total + terms[0] + terms[1]; });
                } else {
                    waiting.value = accumulate_in_units<kWidth>(waiting.value, size - shift, terms[0], terms[1]);
                }
            }
        }
    }

    std::array<Waiting, kLength> waiting_;
    size_t count_ = 0;
};

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
