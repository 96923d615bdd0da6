// Reads the tiles of this core's units in order, and makes their padding neutral. See contract.h.
#include "ops/device/padding.h"
#include "ops/reduce/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::reduce;

namespace {

constexpr uint32_t kTileBytes = get_tile_size(kInput);
using Layout = TileLayout<kTileBytes>;

constexpr bool kGoesDown = constants<Constants>().goes_down != 0;

void fill_padding(const Args& args, uint32_t tile, uint32_t end_column) {
    if constexpr (!kGoesDown) {
        fill_columns(tile, args.tail, static_cast<Layout::Element>(args.fill_word), end_column);
    } else {
        for (uint32_t row = args.tail; row < kTileSide; row += kFaceSide - row % kFaceSide) {
            const uint32_t bytes = (kFaceSide - row % kFaceSide) * Layout::kFaceRowBytes;
            fill_words(tile + Layout::offset_of(row, 0), bytes, args.fill_word);
            fill_words(tile + Layout::offset_of(row, kFaceSide), bytes, args.fill_word);
        }
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto input = tensor<kInputSlot>();
    // A block may hold tiles of several units.
    uint32_t count = 0;
    uint32_t padded = 0;  // a bit for each
    // If the right faces of all tiles are padding, they stay in the buffer from its first round on.
    const bool is_narrow = !kGoesDown && args.length == 1 && args.tail != 0 && args.tail <= kFaceSide;
    uint32_t blocks = 0;
    bool keeps_right = false;
    const auto push_block = [&] {
        noc_async_read_barrier();
        for (uint32_t tile = get_write_ptr(kInput); padded != 0; padded >>= 1, tile += kTileBytes) {
            if ((padded & 1) != 0) {
                fill_padding(args, tile, keeps_right ? kFaceSide : kTileSide);
            }
        }
        cb_push_back(kInput, count);
        count = 0;
        keeps_right = is_narrow && ++blocks >= kInputBlocks;
    };
    const Span units = share_of(args.units, args.cores, core_index(args.grid_width));
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const Span part = args.part_of(unit);
        const uint32_t first_page = unit / (args.inner * args.parts) * args.length * args.inner + unit % args.inner;
        for (uint32_t index = part.first; index < part.end(); ++index) {
            if (count == 0) {
                cb_reserve_back(kInput, kBlockTiles);
            }
            const uint64_t source = input.get_noc_addr(first_page + index * args.inner);
            const uint32_t tile = get_write_ptr(kInput) + count * kTileBytes;
            noc_async_read(source, tile, keeps_right ? Layout::kFaceBytes : kTileBytes);
            if (keeps_right) {
                noc_async_read(source + kTileBytes / 2, tile + kTileBytes / 2, Layout::kFaceBytes);
            }
            padded |= (index + 1 == args.length && args.tail != 0 ? 1U : 0U) << count;
            if (++count == kBlockTiles) {
                push_block();
            }
        }
    }
    if (count > 0) {
        push_block();
    }
}
