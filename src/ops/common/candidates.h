// Choosing among the ways to run a problem, by estimated time and by the L1 that each needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ops/common/builder.h"

namespace tilefuse::ops {

/// A circular buffer of tiles. One list of them gives both a candidate's size and, once it is chosen, its buffers.
struct TileBuffer {
    std::uint32_t id = 0;
    DataFormat format = DataFormat::Float16_b;
    std::uint32_t tiles = 0;
    bool exact = false;  ///< if it is fp32, it is unpacked to DEST with all its bits and cannot feed the matrix unit
};

inline std::uint64_t bytes_of(std::span<const TileBuffer> buffers) {
    std::uint64_t bytes = 0;
    for (const TileBuffer& buffer : buffers) {
        bytes += std::uint64_t{buffer.tiles} * tile_bytes(buffer.format);
    }
    return bytes;
}

inline void declare(PlanBuilder& plan, std::span<const TileBuffer> buffers) {
    for (const TileBuffer& buffer : buffers) {
        if (buffer.exact) {
            plan.exact_tiles(buffer.id, buffer.format, buffer.tiles);
        } else {
            plan.tiles(buffer.id, buffer.format, buffer.tiles);
        }
    }
}

/// The first of the fastest candidates that fit the target's L1. If none fits, the smallest, which the plan's builder
/// then reports as not fitting.
template <class Candidate, class Cycles, class Bytes>
Candidate fastest_that_fits(const std::vector<Candidate>& candidates, const Target& target, const Cycles& cycles_of,
                            const Bytes& l1_bytes_needed) {
    std::vector<std::pair<std::uint64_t, double>> ranks;
    ranks.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
        ranks.emplace_back(std::max<std::uint64_t>(l1_bytes_needed(candidate), target.l1_bytes), cycles_of(candidate));
    }
    return candidates[std::ranges::min_element(ranks) - ranks.begin()];
}

}  // namespace tilefuse::ops
