// The reader of the head split and merge. Reads the input tile of each piece of this core's output tiles, with one
// batch in flight at a time.
#include <cstdint>

#include "ops/device/dataflow.h"
#include "ops/heads/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::heads;

void kernel_main() {
    constexpr Direction kDirection = constants<Constants>().direction;
    constexpr uint32_t kTileBytes = get_tile_size(kInput);
    const auto args = common_args<Args>();
    const auto input = tensor < kDirection == Direction::Split ? kWideSlot : kFirstNarrowSlot > ();
    const Span tiles = share_of(args.output_tiles, args.cores, core_index(args.grid_width));

    uint32_t in_flight = 0;
    const auto push_batch = [&] {
        noc_async_read_barrier();
        cb_push_back(kInput, args.batch_tiles);
        in_flight = 0;
    };
    OutputTile<kDirection> tile(args, tiles.first);
    for (uint32_t done = 0; done < tiles.count; ++done, tile.advance()) {
        tile.for_each_piece([&](const Piece& piece) {
            if (in_flight == 0) {
                cb_reserve_back(kInput, args.batch_tiles);
            }
            noc_async_read(input.get_noc_addr(piece.input_page), get_write_ptr(kInput) + in_flight * kTileBytes,
                           kTileBytes);
            if (++in_flight == args.batch_tiles) {
                push_batch();
            }
        });
    }
    if (in_flight > 0) {
        push_batch();
    }
}
