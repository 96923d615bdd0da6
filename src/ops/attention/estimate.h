// What a way of running attention costs, roughly.
#pragma once

#include "ops/attention/tiling.h"

namespace tilefuse::ops {

class AttentionEstimator {
public:
    AttentionEstimator(const AttentionProblem& problem, const AttentionSizes& sizes, const Board& board);

    double cycles(const AttentionTiling& tiling) const;
    /// One round against all keys, on a core whose operands are there.
    double round_cycles(const AttentionTiling& tiling, const Assistance& assistance) const;

private:
    const AttentionProblem& problem_;
    const AttentionSizes& sizes_;
    const Board& board_;
    // Cycles for one tile.
    double accurate_exponential_;
    double weight_;
    double score_;
    double weighted_values_;
};

}  // namespace tilefuse::ops
