// The writer of the head split and merge. Sends whole tiles on to their pages as they arrive, or else puts each output
// tile together from its pieces, with zeros for padding.
#include <cstdint>

#include "ops/heads/kernels/pieces.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::heads;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t kTileBytes = get_tile_size(kInput);
using Tile = OutputTile<kConstants.direction>;

template <uint32_t Part = 0>
void start_writing(const Tile& tile, uint32_t address) {
    if constexpr (kConstants.direction == Direction::Merge) {
        noc_async_write(address, tensor<kWideSlot>().get_noc_addr(tile.page()), kTileBytes);
    } else if constexpr (Part < kSplitParts) {
        if (tile.part() == Part) {
            noc_async_write(address, tensor<kFirstNarrowSlot + Part>().get_noc_addr(tile.page()), kTileBytes);
        } else {
            start_writing<Part + 1>(tile, address);
        }
    }
}

[[maybe_unused]] void forward_tiles(Tile& tile, Span tiles, uint32_t batch_tiles) {
    for_each_chunk(tiles, batch_tiles, [&](Span batch) {
        cb_wait_front(kInput, batch_tiles);
        for (uint32_t index = 0; index < batch.count; ++index, tile.advance()) {
            start_writing(tile, get_read_ptr(kInput) + index * kTileBytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(kInput, batch_tiles);
    });
}

/// Here a batch is one tile.
[[maybe_unused]] void assemble_tiles(Tile& tile, Span tiles) {
    const uint32_t output = get_write_ptr(kOutput);
    const uint32_t exponents = get_write_ptr(kExponents);
    for (uint32_t done = 0; done < tiles.count; ++done, tile.advance()) {
        start_clearing(output, kTileBytes);
        noc_async_read_barrier();
        tile.for_each_piece([&](const Piece& piece) {
            cb_wait_front(kInput, 1);
            copy_piece<kTileBytes>(piece, tile.rows(), get_read_ptr(kInput), output, exponents);
            cb_pop_front(kInput, 1);
        });
        if constexpr (TileLayout<kTileBytes>::kExponentBytes > 0) {
            share_exponents<kTileBytes>(output, exponents);
        }
        await_stores(output);
        start_writing(tile, output);
        noc_async_writes_flushed();
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const Span tiles = share_of(args.output_tiles, args.cores, core_index(args.grid_width));
    Tile tile(args, tiles.first);
    if constexpr (kConstants.has_whole_tiles) {
        forward_tiles(tile, tiles, args.batch_tiles);
    } else {
        assemble_tiles(tile, tiles);
    }
    noc_async_write_barrier();
}
