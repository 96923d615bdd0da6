// Adds up each unit's weighted taps in an fp32 DEST. See contract.h.
#include "ops/device/section.h"
#include "ops/resample/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::resample;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t kGroupTiles = kConstants.group_tiles;
constexpr uint32_t kChunkTaps = kConstants.chunk_taps();
/// The matrix unit would cut fp32. The SFPU needs two slots beside the sums.
constexpr bool kUsesSfpu = Tiles(kTaps).kind() == TileKind::ExactFp32;
static_assert(kGroupTiles + (kUsesSfpu ? 2 : 0) <= kDestTiles);

void add_tap(const Section& dest, Tile first, uint32_t tiles, Tile weights) {
    if constexpr (kUsesSfpu) {
        dest[kGroupTiles].load_spread<BroadcastType::COL>(weights);
    }
    for (uint32_t column = 0; column < tiles; ++column) {
        const Tile tile{first.buffer, first.index + column};
        if constexpr (kUsesSfpu) {
            const DestTile term = dest[kGroupTiles + 1];
            term.load(tile);
            term *= dest[kGroupTiles];
            dest[column] += term;
        } else {
            dest[column].add_product<BroadcastType::COL>(tile, weights);
        }
    }
}

void blend(uint32_t processor, uint32_t tiles, uint32_t chunks) {
    const auto own = [&](Buffer buffer) { return Tiles(buffer_of(buffer, processor)).like(buffer); };
    const Section dest;
    for (uint32_t column = 0; kUsesSfpu && column < tiles; ++column) {
        dest[column].fill({0});
    }
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
        cb_wait_front(own(kWeights).id(), kChunkTaps);
        cb_wait_front(own(kTaps).id(), kChunkTaps * kGroupTiles);
        for (uint32_t tap = 0; tap < kChunkTaps; ++tap) {
            add_tap(dest, {own(kTaps), tap * kGroupTiles}, tiles, {own(kWeights), tap});
        }
        cb_pop_front(own(kWeights).id(), kChunkTaps);
        cb_pop_front(own(kTaps).id(), kChunkTaps * kGroupTiles);
    }
    dest.finish({0, tiles}, own(kResults), kGroupTiles);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const uint32_t core = core_index(args.grid_width);
    const Span units[kProcessors] = {args.units_of(kGroupTiles, core, 0), args.units_of(kGroupTiles, core, 1)};
    start_compute(kTaps, kResults);
    // Processor 1 has as many units as processor 0, or one less.
    for (uint32_t turn = 0; turn < units[0].count + units[1].count; ++turn) {
        const uint32_t processor = turn % kProcessors;
        blend(processor, args.columns_of(kGroupTiles, units[processor].first + turn / kProcessors).count, args.chunks);
    }
}
