// Which core does which part of attention.
#pragma once

#include <vector>

#include "ops/attention/tiling.h"

namespace tilefuse::ops {

/// The groups fill the grid row by row.
class AttentionPlacement {
public:
    AttentionPlacement(const AttentionSizes& sizes, const AttentionTiling& tiling, const Board& board);

    CoreRangeSet cores() const;
    contract::attention::Work work_of(CoreCoord core) const { return work_.at(board_.index_of(core)); }

private:
    contract::attention::Work own_work(CoreCoord core) const;
    std::uint32_t rounds_to_put_off(contract::Span run) const;
    contract::attention::Sharers mask_sharers(CoreCoord core, std::uint32_t member) const;

    const AttentionTiling& tiling_;
    const Board& board_;
    std::uint32_t rounds_;
    std::uint32_t groups_across_;
    std::vector<contract::attention::Work> work_;  // for each core of the board
};

}  // namespace tilefuse::ops
