// Folds each unit's blocks in an fp32 DEST. See contract.h.
#include "api/compute/cb_api.h"
#include "ops/device/section.h"
#include "ops/scatter/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::scatter;

namespace {

static_assert(2 * kBlockTiles <= kDestTiles);

/// The unpack thread reads the word, and tells the other two.
bool has_more(uint32_t processor) {
    const uint32_t words = buffer_of(kWords, processor);
    cb_wait_front(words, 1);
    const bool answer = read_tile_value(words, 0, 0) != 0;
    cb_pop_front(words, 1);
    return answer;
}

void fold(uint32_t processor, uint32_t tiles) {
    const auto own = [&](Buffer buffer) { return Tiles(buffer_of(buffer, processor)).like(buffer); };
    const Section dest;
    const auto take_block = [&](uint32_t first_slot) {
        cb_wait_front(own(kBlocks).id(), kBlockTiles);
        dest.load(own(kBlocks), {0, tiles}, first_slot);
        cb_pop_front(own(kBlocks).id(), kBlockTiles);
    };
    take_block(0);
    while (has_more(processor)) {
        take_block(kBlockTiles);
        for (uint32_t tile = 0; tile < tiles; ++tile) {
            dest[tile].set<constants<Constants>().fold>(dest[tile], dest[kBlockTiles + tile]);
        }
    }
    dest.finish({0, tiles}, own(kResults), kBlockTiles);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const uint32_t core = core_index(args.grid_width);
    const Span units[kProcessors] = {args.units_of(core, 0), args.units_of(core, 1)};
    start_compute(kBlocks, kResults);
    // Processor 1 has as many units as processor 0, or one less.
    for (uint32_t turn = 0; turn < units[0].count + units[1].count; ++turn) {
        const uint32_t processor = turn % kProcessors;
        fold(processor, divide_up(args.columns_of(units[processor].first + turn / kProcessors).count, 2));
    }
}
