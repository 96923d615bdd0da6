// Makes and writes the tiles of this processor's units. See contract.h.
#include <utility>

#include "ops/device/padding.h"
#include "ops/pick/kernels/segments.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::pick;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t own(Buffer buffer) { return buffer + kConstants.processor * kOwnBuffers; }
constexpr uint32_t kTileBytes = get_tile_size(own(kTile));
using Layout = TileLayout<kTileBytes>;
using Element = Layout::Element;

/// All loads of a kind go together, which hides the time that each takes.
[[gnu::always_inline]] inline void pick_block(uint32_t pattern, uint32_t room, uint32_t target) {
    uint32_t words[kBlockElements];
#pragma GCC unroll 8
    for (uint32_t index = 0; index < kBlockElements; ++index) {
        words[index] = l1_pointer<uint16_t>(pattern)[index];
    }
#pragma GCC unroll 8
    for (uint32_t& word : words) {
        word = *l1_pointer<Element>(room + word);
    }
#pragma GCC unroll 8
    for (uint32_t index = 0; index < kBlockElements; ++index) {
        l1_pointer<Element>(target)[index] = words[index];
    }
}

[[gnu::noinline]] void pick_tile(uint32_t rows, uint32_t row_blocks, uint32_t pattern, uint32_t room, uint32_t tile) {
    constexpr uint32_t kBlockBytes = kBlockElements * sizeof(uint16_t);
    for (uint32_t row = 0; row < rows; ++row) {
        const uint32_t first = tile + Layout::offset_of(row, 0);
#pragma GCC unroll 4
        for (uint32_t block = 0; block < kTileSide / kBlockElements; ++block) {
            if (block == 0 || block < row_blocks) {
                pick_block(pattern, room, first + Layout::offset_of(0, block * kBlockElements));
                pattern += kBlockBytes;
            }
        }
    }
    await_stores(tile);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const uint32_t list = get_write_ptr(own(kUnit));
    const uint32_t room = get_write_ptr(own(kRoom));
    const uint32_t patterns = get_write_ptr(own(kPatterns));
    const uint32_t tile = get_write_ptr(own(kTile));
    const volatile tt_l1_ptr Unit& unit = *l1_pointer<Unit>(list);
    uint32_t held[kMostUnitTiles] = {};
    for (uint32_t index = kConstants.processor * args.cores + core_index(args.grid_width); index < args.units;
         index += kProcessors * args.cores) {
        noc_async_read(tensor<kUnitSlot>().get_noc_addr(index), list, args.unit_bytes);
        noc_async_read_barrier();
        const uint32_t tiles = unit.tiles;
        for (uint32_t at = 0; at < tiles; ++at) {
            // All cores would otherwise queue for a pattern that most tiles share.
            if (const uint32_t pattern = unit.of[at].pattern; std::exchange(held[at], pattern) != pattern) {
                noc_async_read(tensor<kPatternSlot>().get_noc_addr(pattern), patterns + at * args.pattern_bytes,
                               args.pattern_bytes);
            }
        }
        start_reading_segments<kPatternSlot, kConstants.sources>(list + sizeof(Unit), unit.reads, room);
        noc_async_read_barrier();
        for (uint32_t at = 0; at < tiles; ++at) {
            noc_async_writes_flushed();
            pick_tile(args.rows, args.row_blocks, patterns + at * args.pattern_bytes, room, tile);
            noc_async_write(tile, tensor<kOutputSlot>().get_noc_addr(unit.of[at].page), kTileBytes);
        }
    }
    noc_async_write_barrier();
}
