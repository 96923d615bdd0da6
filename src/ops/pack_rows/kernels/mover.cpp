// Packs this processor's groups of tiles. See contract.h.
#include "ops/device/read_rows.h"
#include "ops/pack_rows/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::packing;

namespace {

constexpr uint32_t kProcessor = constants<Constants>().processor;
constexpr uint32_t kTileBytes = get_tile_size(kProcessor);
constexpr uint32_t kGroupBytes = kPackedTiles * kTileBytes;
using Layout = TileLayout<kTileBytes>;

/// The copy has no padding, so the checker would take a NaN from there for data.
void clear_padding(const Args& args, uint32_t tile_row, Span columns, uint32_t tiles) {
    if (columns.end() == args.row_tiles() && args.columns % kTileSide != 0) {
        clear_columns<kTileBytes>(tiles + (columns.count - 1) * kTileBytes, args.columns % kTileSide);
    }
    if ((tile_row + 1) % divide_up(args.rows, kTileSide) == 0 && args.rows % kTileSide != 0) {
        for (uint32_t tile = 0; tile < columns.count; ++tile) {
            start_clearing_rows<kTileBytes>(tiles + tile * kTileBytes, args.rows % kTileSide);
        }
        noc_async_read_barrier();
    }
}

void start_packing(uint32_t tiles, uint32_t faces, uint32_t packed) {
    noc_async_read_one_packet_set_state(get_noc_addr(tiles), Layout::kFaceRowBytes);
    for (uint32_t face = 0; face < faces; ++face) {
        const uint32_t from = tiles + offset_of_face<kTileBytes>(face);
        const uint32_t to = packed + face * Layout::kFaceRowBytes;
#pragma GCC unroll 32
        for (uint32_t row = 0; row < kTileSide; ++row) {
            noc_async_read_one_packet_with_state(from + offset_of_row<kTileBytes>(row),
                                                 to + row * (kGroupBytes / kTileSide));
        }
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto input = tensor<kInputSlot>();
    const auto output = tensor<kOutputSlot>();
    const uint32_t tiles = get_write_ptr(kProcessor);
    const uint32_t packed = tiles + kGroupBytes;
    const Span units = tilefuse::contract::share_of(args.units(), kProcessors * args.cores,
                                                    kProcessor * args.cores + core_index(args.grid_width));
    // A short group leaves gaps.
    start_clearing(packed, units.count > 0 ? kGroupBytes : 0);
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const uint32_t column = unit % args.groups() * kPackedTiles;
        const Span pages{unit / args.groups() * args.row_tiles() + column,
                         least(kPackedTiles, args.row_tiles() - column)};
        for (uint32_t tile = 0; tile < pages.count; ++tile) {
            noc_async_read(input.get_noc_addr(pages.first + tile), tiles + tile * kTileBytes, kTileBytes);
        }
        noc_async_read_barrier();
        clear_padding(args, unit / args.groups(), {column, pages.count}, tiles);
        noc_async_writes_flushed();
        start_packing(tiles, 2 * pages.count, packed);
        noc_async_read_barrier();
        for (uint32_t page = 0; page < kPackedTiles; ++page) {
            noc_async_write(packed + page * kTileBytes, output.get_noc_addr(unit * kPackedTiles + page), kTileBytes);
        }
    }
    noc_async_write_barrier();
}
