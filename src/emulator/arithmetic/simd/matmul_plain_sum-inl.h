// A 32-bit DEST at LoFi or HiFi2 mostly has room for every bit of every term. Nothing is rounded then, so the order of
// the instructions does not matter and their result is the plain sum.
#if defined(TILEFUSE_SIMD_MATMUL_PLAIN_SUM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_PLAIN_SUM_INL_H
#undef TILEFUSE_SIMD_MATMUL_PLAIN_SUM_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_PLAIN_SUM_INL_H
#endif

#include "emulator/arithmetic/simd/matmul_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// One bit for each vector of a block.
using VectorSet = uint32_t;
inline constexpr VectorSet kAllVectors = (uint64_t{1} << kBlockVectors) - 1;

/// dest = before + sums for a block. Returns the vectors for which it cannot prove that nothing rounds. Those come out
/// wrong, and `before` may be `dest`: to copy all of it to `saved` costs less than a branch.
template <uint32_t kPhases>
HWY_NOINLINE VectorSet add_plain_sums(const BlockSums<kPhases>& sums, const uint32_t* before, uint32_t* dest,
                                      uint32_t* saved) {
    static_assert(kPhases <= 2);
    // Times 2^(largest exponent), more than that and than all that phase 1 can have left to add.
    constexpr float kSlack = kPhases == 1 ? 1.0F : 4.0F;
    // Times 2^(smallest exponent - 1), just below the least float that lacks the last bit of that group's last phase.
    constexpr float kLimit = 0x1.FEp1F * power_of_two(kRounderPlaces - phase_shift(kPhases - 1));
    VectorSet left_over = 0;
    HWY_UNROLL(4)
    for (size_t quad = 0; quad < kBlockQuads; ++quad) {
        const auto& largest = sums.codes[quad];
        const Codes highest = hn::Max(hn::Max(largest[0], largest[1]), hn::Max(largest[2], largest[3]));
        // Less one, a group of zeros is the highest of all.
        Codes below_lowest = codes(kLargestCode);
        HWY_UNROLL(4)
        for (const Codes code : largest) {
            below_lowest = hn::Min(below_lowest, code - codes(1));
        }
        const auto slacks = powers_of</*kExact=*/true>(highest, kSlack);
        const auto limits = powers_of</*kExact=*/false>(below_lowest, kLimit);
        HWY_UNROLL(4)
        for (size_t place = 0; place < kQuadVectors; ++place) {
            const size_t vector = vector_in_quad(quad, place);
            const auto& groups = sums.vectors[vector].totals.back();
            const Floats first = groups[0] + groups[1];
            const Floats second = groups[2] + groups[3];
            const Floats held = as_floats(load(before + vector * kLanes));
            // No value along the way exceeds `top`. Within the limit the terms are multiples of its last bit, and
            // what DEST holds comes back out of it only if that is one too.
            const Floats terms = hn::Abs(first) + hn::Abs(second) + slacks[place];
            const Floats top = terms + hn::Abs(held);
            const Floats limited = as_floats(hn::Min(as_ints(top), as_ints(limits[place])));
            store(as_ints(held), saved + vector * kLanes);
            store(as_ints(held + (first + second)), dest + vector * kLanes);
            left_over |= uint32_t{!hn::AllTrue(kFloats, limited - terms == hn::Abs(held))} << vector;
        }
    }
    return left_over;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
