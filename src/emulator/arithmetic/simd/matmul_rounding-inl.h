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

// Each is negative where the floats cannot take a vector at all: a group is NaN, or DEST is extreme.
template <uint32_t kPhases>
HWY_INLINE Ints margins_of_groups(const VectorSums<kPhases>& sums) {
    const auto& totals = sums.totals[0];
    return ints(kInfinity) - magnitude_of(as_ints(totals[0] + totals[1] + (totals[2] + totals[3])));
}
HWY_INLINE Ints margins_of_dest(Ints held) { return range_margins(held, kVanishingPower, kDestPowers); }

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

/// What a tile product's instructions add to one vector of DEST.
template <DestWidth kWidth, uint32_t kPhases, Spread kSpread>
class Addends {
public:
    HWY_INLINE void take(const VectorSums<kPhases>& sums) {
        HWY_UNROLL(2)
        for (size_t pair = 0; pair < kGroupPairs; ++pair) {
            const Ints rounder = sums.coarser_rounder(pair);
            sizes_[pair] = kSpread == Spread::Near ? rounder : exponent_of_rounder(rounder);
            HWY_UNROLL(8)
            for (uint32_t term = 0; term < 2 * kMaxPhases; ++term) {
                if (const uint32_t phase = term / 2; phase < kPhases) {
                    const Floats sum = sums.sum(phase, 2 * pair + term % 2);
                    const float finest_scale = phase_scale(phase) * power_of_two(-kNearPowers);
                    terms_[phase][pair][term % 2] =
                        kSpread == Spread::Near ? nudge_up(sum, rounder, finest_scale) : sum;
                }
            }
        }
    }

    /// One instruction. `kMayBeFirst` can be false in later phases, which saves near groups some steps.
    template <bool kMayBeFirst>
    HWY_INLINE Floats add_to(Floats dest, uint32_t phase, size_t pair) const {
        const auto& terms = terms_[phase][pair];
        const Ints size = sizes_[pair] - ints(in_exponent_field(phase_shift(phase)));
        if constexpr (kSpread == Spread::Near) {
            return accumulate_in_floats<kWidth, kMayBeFirst>(dest, size, size - ints(in_exponent_field(kNearPowers)),
                                                             [&terms](Floats total)
                                                                 HWY_ATTR { return total + terms[0] + terms[1]; });
        } else {
            return accumulate_in_units<kWidth>(dest, size, terms[0], terms[1]);
        }
    }

    /// Whether an instruction can only round DEST off, as its terms are zeros.
    HWY_INLINE bool only_aligns(uint32_t phase, size_t pair) const requires(kSpread == Spread::Any) {
        const auto& terms = terms_[phase][pair];
        return kWidth == DestWidth::k32Bit && hn::AllTrue(kInts, is_zero(as_ints(terms[0]) | as_ints(terms[1])));
    }

    /// Such an instruction. Adding +0 turns -0 into +0.
    HWY_INLINE Floats align(Floats dest, uint32_t phase, size_t pair) const {
        const Ints exponent = sizes_[pair] - ints(in_exponent_field(phase_shift(phase)));
        return align_away(dest, hn::Max(exponent_field(as_ints(dest)), exponent)) + hn::Zero(kFloats);
    }

private:
    /// Zeros count as so small that rounding at them changes no value along the way.
    static HWY_INLINE Ints exponent_of_rounder(Ints rounder) {
        return hn::IfThenElse(rounder < as_ints(floats(kAboveRounderOfZeros)),
                              as_ints(floats(power_of_two(phase_shift(kMaxPhases - 1) - kDestPowers))),
                              exponent_field(rounder) - ints(in_exponent_field(kRounderPlaces)));
    }

    /// For each pair of groups in phase 0: the coarser rounder if they are near, and else the larger exponent.
    std::array<Ints, kGroupPairs> sizes_;
    /// By phase and pair. Those of near groups are nudged up.
    std::array<std::array<std::array<Floats, 2>, kGroupPairs>, kPhases> terms_;
};

/// An instruction is a long chain of dependent steps, so vectors wait here until there are enough to take turns.
template <DestWidth kWidth, uint32_t kPhases, Spread kSpread>
class RoundingQueue {
public:
    HWY_INLINE void add(const VectorSums<kPhases>& sums, Ints held, uint32_t* dest) {
        Waiting& waiting = waiting_[count_];
        waiting.dest = dest;
        waiting.value = as_floats(held);
        waiting.addends.take(sums);
        if (++count_ == kLength) {
            flush();
        }
    }

    HWY_NOINLINE void flush() {
        const std::span queue(waiting_.data(), count_);
        run_phase</*kMayBeFirst=*/true>(0, queue);
        for (uint32_t phase = 1; phase < kPhases; ++phase) {
            run_phase</*kMayBeFirst=*/false>(phase, queue);
        }
        for (const Waiting& waiting : queue) {
            store(as_ints(waiting.value), waiting.dest);
        }
        count_ = 0;
    }

private:
    static constexpr size_t kLength = 16;

    struct Waiting {
        Floats value;
        Addends<kWidth, kPhases, kSpread> addends;
        uint32_t* dest;
    };

    template <bool kMayBeFirst>
    static HWY_INLINE void run_phase(uint32_t phase, std::span<Waiting> queue) {
        for (size_t pair = 0; pair < kGroupPairs; ++pair) {
            for (Waiting& waiting : queue) {
                waiting.value = waiting.addends.template add_to<kMayBeFirst>(waiting.value, phase, pair);
            }
        }
    }

    std::array<Waiting, kLength> waiting_;
    size_t count_ = 0;
};

/// dest = held + the sums of a block's first row, in every row. Returns false, and does nothing, if the floats cannot
/// take all of it.
template <DestWidth kWidth, uint32_t kPhases>
HWY_NOINLINE bool add_to_every_row(const BlockSums<kPhases>& sums, const Tile& held, Tile& dest) {
    Ints margins = hn::Zero(kInts);
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        margins |= margins_of_dest(load(&held.bits[index]));
    }
    for (size_t vector = 0; vector < kRowVectors; ++vector) {
        margins |= margins_of_groups(sums.vectors[vector]);
    }
    if (!none_negative(margins)) {
        return false;
    }
    for (size_t vector = 0; vector < kRowVectors; ++vector) {
        Addends<kWidth, kPhases, Spread::Any> addends;
        addends.take(sums.vectors[vector]);
        const Tile* before = &held;
        const auto in_every_row = [&](const auto& step) HWY_ATTR {
            for (size_t index = vector * kLanes; index < kTileElements; index += kTileSide) {
                store(as_ints(step(as_floats(load(&before->bits[index])))), &dest.bits[index]);
            }
            before = &dest;
        };
        for (uint32_t phase = 0; phase < kPhases; ++phase) {
            for (size_t pair = 0; pair < kGroupPairs; ++pair) {
                if (addends.only_aligns(phase, pair)) {
                    in_every_row([&](Floats value) HWY_ATTR { return addends.align(value, phase, pair); });
                } else {
                    in_every_row([&](Floats value)
                                     HWY_ATTR { return addends.template add_to<true>(value, phase, pair); });
                }
            }
        }
    }
    return true;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
