// Reduces each unit's taps in an fp32 DEST. See contract.h.
#include "ops/elementwise/kernels/evaluate.h"
#include "ops/pool/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::pool;

namespace {

constexpr auto kConstants = constants<ComputeConstants>();
constexpr Reduction kReduction = kConstants.reduction;
constexpr uint32_t kTileRows = 32;

struct Epilogue {
    static constexpr auto kRoutine = kConstants.epilogue;
    static constexpr bool kFp32 = kConstants.is_fp32 != 0;
};
static_assert(Evaluator<Epilogue>::kTiles >= kGroupTiles && 2 * kGroupTiles <= kDestTiles);

/// The matrix unit adds bf16 exactly, but would cut fp32.
constexpr bool kReducesOnSfpu = kReduction == Reduction::Maximum || Tiles(kTaps).kind() == TileKind::ExactFp32;

Tiles own(Buffer buffer, const Unit& unit) { return Tiles(buffer_of(buffer, unit.processor)).like(buffer); }

/// Adds `tile` times the weights of a tap.
void add_weighted(DestTile sum, Tile tile, const Unit& unit, uint32_t tap, uint32_t column) {
    sum.add_product<BroadcastType::ROW>(tile, {own(kFactors, unit), tap / kTileRows * kGroupTiles + column},
                                        tap % kTileRows);
}

void add_tap(const Section& dest, const Unit& unit, uint32_t tap, uint32_t first_tile) {
    for (uint32_t column = 0; column < unit.columns.count; ++column) {
        const Tile tile{own(kTaps, unit), first_tile + column};
        if constexpr (kReduction == Reduction::WeightedSum) {
            add_weighted(dest[column], tile, unit, tap, column);
        } else if constexpr (kReducesOnSfpu) {
            dest[tap == 0 ? column : kGroupTiles + column].load(tile);
        } else {
            dest[column].add_sum(tile, {kUnit});
        }
    }
    for (uint32_t column = 0; kReducesOnSfpu && tap > 0 && column < unit.columns.count; ++column) {
        constexpr Function kFold = kReduction == Reduction::Maximum ? Function::Maximum : Function::Add;
        dest[column].set<kFold>(dest[column], dest[kGroupTiles + column]);
    }
}

/// Calls `visit(column, tile)` for each tile of a block of so many rows of weights.
template <class Visit>
void for_each_weight(const Unit& unit, uint32_t rows, const Visit& visit) {
    cb_wait_front(own(kFactors, unit).id(), kChunkPages);
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t column = 0; column < unit.columns.count; ++column) {
            visit(column, Tile{own(kFactors, unit), row * unit.columns.count + column});
        }
    }
    cb_pop_front(own(kFactors, unit).id(), kChunkPages);
}

void add_chunk(const Section& dest, const Unit& unit, Span taps) {
    if constexpr (kReduction == Reduction::ExactWeightedSum) {
        for_each_weight(unit, taps.count, [&](uint32_t column, Tile weights) {
            const DestTile term = dest[kGroupTiles];
            term.load({own(kTaps, unit), weights.index});
            dest[kGroupTiles + 1].load_spread<BroadcastType::ROW>(weights);
            term *= dest[kGroupTiles + 1];
            dest[column] += term;
        });
    } else {
        for (uint32_t index = 0; index < taps.count; ++index) {
            add_tap(dest, unit, taps.first + index, index * unit.columns.count);
        }
    }
}

void reduce(const Args& args, const Unit& unit, const Scalars& scalars) {
    const uint32_t all_taps = args.geometry.taps();
    const uint32_t factor_pages = args.factor_rows * kGroupTiles;
    const Section dest;
    if (factor_pages > 0) {
        cb_wait_front(own(kFactors, unit).id(), factor_pages);
    }
    if constexpr (kReduction == Reduction::ExactWeightedSum) {
        for_each_weight(unit, 1,
                        [&](uint32_t column, Tile bias) { dest[column].load_spread<BroadcastType::ROW>(bias); });
    }
    for_each_chunk({0, all_taps}, kChunkTaps, [&](Span taps) {
        cb_wait_front(own(kTaps, unit).id(), kChunkPages);
        add_chunk(dest, unit, taps);
        cb_pop_front(own(kTaps, unit).id(), kChunkPages);
    });
    if constexpr (kReduction == Reduction::ScaledSum) {
        dest[kGroupTiles].load_spread<BroadcastType::COL>({own(kFactors, unit)});
    }
    for (uint32_t column = 0; column < unit.columns.count; ++column) {
        if constexpr (kReduction == Reduction::WeightedSum) {
            add_weighted(dest[column], {kUnit}, unit, all_taps, column);
        } else if constexpr (kReduction == Reduction::ScaledSum) {
            dest[column] *= dest[kGroupTiles];
        }
    }
    if (factor_pages > 0) {
        cb_pop_front(own(kFactors, unit).id(), factor_pages);
    }
    Evaluator<Epilogue>::finish_epilogue<kReduction != Reduction::WeightedSum>(dest, unit.columns.count, scalars,
                                                                               own(kResults, unit), kGroupTiles);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto scalars = common_args_at<Scalars>(sizeof(Args));
    start_compute(kUnit, kResults);
    make_constant(kUnit, scalar_of(kReduction == Reduction::WeightedSum ? 1.0F : 0.0F));
    for_each_unit(args, core_index(args.grid_width), [&](const Unit& unit) { reduce(args, unit, scalars); });
    finish_compute(kResults);
}
