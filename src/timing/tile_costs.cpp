#include "timing/tile_costs.h"

#include <algorithm>
#include <bit>

#include "tilefuse/core/board_timing.h"

namespace tilefuse::timing {
namespace {

using emulator::Reach;
using emulator::Region;
using emulator::TileAction;
using emulator::TileEvent;
using emulator::TileInput;

bool lies_in_l1(const TileInput& input) { return input.route != emulator::Route::FromDest; }

/// The part of a whole tile's cycles that goes into a shorter one. The matrix unit works on eight rows at a time.
std::uint32_t for_rows(std::uint32_t cycles, const TileEvent& event) {
    constexpr std::uint32_t kRowsAtOnce = 8;
    const auto first = std::ranges::find_if(event.inputs(), lies_in_l1);
    const std::uint32_t rows = first == event.inputs().end() ? kTileSide : first->l1.rows;
    return ceil_div(cycles * round_up(rows, kRowsAtOnce), kTileSide);
}

std::uint32_t reduce_cycles(const TileEvent& event) {
    const std::uint32_t columns = event.phases * chip::kElementwisePhaseCycles;
    if (event.region == Region::FirstRow) {
        return columns;
    }
    return chip::kRowReduceCycles + (event.region == Region::FirstElement || event.pools_rows ? columns : 0);
}

std::uint32_t elementwise_cycles(const TileEvent& event) {
    const bool reuses_dest = !std::ranges::all_of(event.inputs(), lies_in_l1);
    return event.phases * chip::kElementwisePhaseCycles + (reuses_dest ? chip::kDestMoveCycles : 0);
}

}  // namespace

MatrixCost matrix_cost(const TileEvent& event) {
    MatrixCost cost;
    // The two unpackers work side by side.
    for (const TileInput& input : event.inputs()) {
        if (lies_in_l1(input)) {
            cost.unpack_cycles = std::max(cost.unpack_cycles, chip::unpack_cycles(input.l1.bytes));
            cost.unpacks_to_dest |= input.route == emulator::Route::UnpackedToDest;
        }
    }
    switch (event.action) {
        case TileAction::Matmul: {
            // One operand stays in its register while the longer side of the block streams past it, again and again.
            const std::uint32_t products = std::uint32_t{event.rows} * event.columns;
            const TileInput& streamed = event.inputs()[event.columns >= event.rows ? 1 : 0];
            cost.peak_cycles = for_rows(products * event.phases * chip::kProductPhaseCycles, event);
            cost.math_cycles = (products == 1 ? chip::kMatmulTileCallCycles : chip::kMatmulBlockCallCycles) +
                               std::max(cost.peak_cycles, (products - 1) * chip::unpack_cycles(streamed.l1.bytes));
            break;
        }
        case TileAction::Reduce:
            // A reduction works on whole faces.
            cost.math_cycles = reduce_cycles(event) / (event.faces == TileEvent::kAllFaces ? 1 : 2);
            break;
        case TileAction::TransposeDest:
            cost.math_cycles = 2 * chip::kDestMoveCycles;
            break;
        default:
            cost.math_cycles = for_rows(elementwise_cycles(event), event);
    }
    return cost;
}

std::uint32_t sfpu_cost(const TileEvent& event) {
    constexpr std::uint32_t kFaces = 4;
    const auto mode = event.approximate
                          ? chip::SfpuMode::Approximate
                          : (event.narrow || !event.fp32_dest ? chip::SfpuMode::Bf16 : chip::SfpuMode::Fp32);
    std::uint32_t tile_cycles = chip::sfpu_tile_cycles(event.name, mode);
    const std::span<const TileInput> inputs = event.inputs();
    if (event.region != Region::Whole) {
        const bool along_rows = event.region == Region::FirstColumn;
        tile_cycles = (along_rows ? chip::kSfpuRowFoldCycles : chip::kSfpuColumnFoldCycles) +
                      (inputs.front().tiles - 1) * chip::sfpu_tile_cycles("add", mode);
    } else if (!inputs.empty() && inputs.back().reach == Reach::FirstColumn) {
        tile_cycles = chip::kSfpuColumnBroadcastCycles;
    } else if (!inputs.empty() && inputs.back().reach == Reach::OneRow) {
        tile_cycles = chip::kSfpuRowBroadcastCycles;
    } else if (inputs.size() == 2 && !event.fp32_dest && event.name == "multiply") {
        tile_cycles += chip::kSfpuRoundingCycles;
    }
    return chip::kSfpuCallCycles + tile_cycles * std::popcount(event.faces) / kFaces;
}

bool is_cost_guessed(const TileEvent& sfpu_event) {
    return sfpu_event.region == Region::Whole && !chip::has_sfpu_cost(sfpu_event.name);
}

std::uint32_t pack_cost(const TileEvent& event) {
    return chip::pack_cycles(event.packed.bytes) * (event.accumulates ? chip::kAccumulatingPackFactor : 1);
}

}  // namespace tilefuse::timing
