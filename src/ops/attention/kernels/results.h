// Hands a slice of attention's result to the writer, as it is or as the terms of a split operand.
#pragma once

#include <cstdint>

#include "ops/attention/contract.h"
#include "ops/split_operand/kernels/split_tiles.h"

namespace tilefuse::kernel {

using namespace contract::attention;

constexpr auto kConstants = constants<ComputeConstants>();
constexpr bool kSplits = kConstants.output_terms > 1;
/// Where a finished slice is packed. If that is kUnsplit, `split_slice` follows.
constexpr Buffer kResult = kSplits ? kUnsplit : kOutput;

inline void split_slice(uint32_t tiles) {
    constexpr uint32_t kTerms = kConstants.output_terms;
    cb_wait_front(kUnsplit, kSliceTiles);
    cb_reserve_back(kOutput, kSliceTiles * kTerms);
    split_tiles<kTerms>(
        tiles, kRounded, kSliceTiles, [](const Section& dest, Span batch) { dest.load(kUnsplit, batch); },
        [](uint32_t tile, uint32_t term) {
            return Tile{kOutput, tile * kTerms + term};
        });
    cb_push_back(kOutput, kSliceTiles * kTerms);
    cb_pop_front(kUnsplit, kSliceTiles);
}

}  // namespace tilefuse::kernel
