// Multiplies each unit's patterns by their tiles of the source. See contract.h.
#include "api/compute/cb_api.h"
#include "ops/blend/contract.h"
#include "ops/device/section.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::blend;

namespace {

void blend(uint32_t processor, uint32_t tiles, uint32_t group_tiles) {
    const auto own = [&](Buffer buffer) { return Tiles(buffer_of(buffer, processor)).like(buffer); };
    cb_wait_front(own(kCounts).id(), 1);
    const uint32_t count = read_tile_value(own(kCounts).id(), 0, 0);
    cb_pop_front(own(kCounts).id(), 1);
    const Section dest;
    const Products products = dest.products(own(kPatterns), own(kSources), 1, tiles);
    for_each_chunk({0, count}, kChunkPatterns, [&](Span chunk) {
        cb_wait_front(own(kPatterns).id(), kChunkPatterns);
        cb_wait_front(own(kSources).id(), kChunkPatterns * group_tiles);
        for (uint32_t pattern = 0; pattern < chunk.count; ++pattern) {
            products.add({own(kPatterns), pattern}, pattern * group_tiles);
        }
        cb_pop_front(own(kPatterns).id(), kChunkPatterns);
        cb_pop_front(own(kSources).id(), kChunkPatterns * group_tiles);
    });
    dest.finish({0, tiles}, own(kResults), group_tiles);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const uint32_t units = core_args<Span>().count;
    start_compute(kPatterns, kResults);
    for_each_chunk({0, args.row_tiles}, args.group_tiles, [&](Span columns) {
        for (uint32_t unit = 0; unit < units; ++unit) {
            blend(unit % kProcessors, columns.count, args.group_tiles);
        }
    });
}
