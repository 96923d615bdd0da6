#include "tilefuse/timing/roofline.h"

#include <algorithm>

#include "tilefuse/core/board_timing.h"

namespace tilefuse::timing {

double Roofline::cycles() const { return std::max({dram_cycles, issue_cycles, matrix_cycles, sfpu_cycles}); }

Resource Roofline::bound() const {
    if (dram_cycles == cycles()) {
        return Resource::Dram;
    }
    if (issue_cycles == cycles()) {
        return Resource::Issue;
    }
    return matrix_cycles == cycles() ? Resource::Matrix : Resource::Sfpu;
}

Roofline roofline(const Work& work, const Board& board) {
    constexpr double kIssuersPerCore = 2;
    const double cores = board.core_count();
    const double read_rate = chip::dram_bytes_per_cycle(board) * board.dram_banks;
    return {
        .dram_cycles = static_cast<double>(work.dram_read_bytes) / read_rate +
                       static_cast<double>(work.dram_write_bytes) / (read_rate * chip::kDramWriteShare),
        .issue_cycles = static_cast<double>(work.transfers) * chip::kTriggerCycles / (kIssuersPerCore * cores),
        .matrix_cycles = static_cast<double>(work.matrix_cycles) / cores,
        .sfpu_cycles = static_cast<double>(work.sfpu_cycles) / cores,
    };
}

}  // namespace tilefuse::timing
