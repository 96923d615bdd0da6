// A LayerNorm of the left operand, whose strips are then single tile rows with all of K.
//
// A row is centred on its mean in bf16. What that leaves of the mean drops out in the product, as each column of the
// weight has a sum of zero. At HiFi2 the squares lose the low bits of one factor. That makes the gain 0.28% too large
// on average, which is just what the product then loses of its left operand.
#pragma once

#include "ops/layernorm/kernels/statistics.h"
#include "ops/matmul/contract.h"

namespace tilefuse::kernel {

/// Takes a strip from kUnnormalised to `Normalised`.
template <contract::matmul::Buffer Normalised>
[[gnu::noinline]] void normalise_strip(const contract::matmul::Args& args) {
    using namespace contract::matmul;
    const uint32_t tiles = args.k_tiles;
    cb_wait_front(kUnnormalised, tiles);
    cb_reserve_back(Normalised, tiles);
    {
        const Section dest;
        statistics::sum(dest, kUnnormalised, tiles);
        dest[0] *= Scalar{args.norm.inverse_width_bits};
        dest.finish({0, 1}, kShift, 1);
    }
    cb_wait_front(kShift, 1);
    cb_reserve_back(kCentred, tiles);
    for_each_chunk({0, tiles}, kDestTiles, [](Span chunk) {
        const Section dest;
        statistics::centre(dest, kUnnormalised, chunk, kShift);
        dest.finish_unpushed(chunk.count, kCentred);
    });
    cb_push_back(kCentred, tiles);
    cb_pop_front(kShift, 1);
    cb_wait_front(kCentred, tiles);
    {
        const Section dest;
        statistics::moments(dest, kCentred, tiles);
        statistics::factors</*SplitsGain=*/true>(dest, args.norm.inverse_width_bits, args.norm.eps_bits);
        dest.finish({0, statistics::kFactorTiles}, kFactors, statistics::kFactorTiles);
    }
    cb_wait_front(kFactors, statistics::kFactorTiles);
    for_each_chunk({0, tiles}, kDestTiles, [](Span chunk) {
        const Section dest;
        for (uint32_t slot = 0; slot < chunk.count; ++slot) {
            for (uint32_t part = 0; part < statistics::kFactorTiles; ++part) {
                dest[slot].add_product<BroadcastType::COL>({kCentred, chunk.first + slot}, {kFactors, part});
            }
        }
        dest.finish_unpushed(chunk.count, Normalised);
    });
    cb_pop_front(kFactors, statistics::kFactorTiles);
    cb_pop_front(kCentred, tiles);
    cb_push_back(Normalised, tiles);
    cb_pop_front(kUnnormalised, tiles);
}

}  // namespace tilefuse::kernel
