// Softmax's reader. Streams this core's tile rows and their mask, a block at a time: once, or once for each sweep.
#include <cstdint>

#include "ops/softmax/contract.h"
#include "ops/softmax/kernels/mask_tiles.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::softmax;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t kTileBytes = get_tile_size(kInput);

void read_row(const Args& args, uint32_t row) {
    const auto input = tensor<kInputSlot>();
    const uint32_t mask_page = args.mask.first_page(row / args.matrix_tile_rows, row % args.matrix_tile_rows);
    for_each_chunk({0, args.row_tiles}, kBlockTiles, [&](Span tiles) {
        const uint32_t tail_columns = tiles.end() == args.row_tiles ? args.tail_columns : 0;
        cb_reserve_back(kInput, kBlockTiles);
        const uint32_t address = get_write_ptr(kInput);
        for (uint32_t tile = 0; tile < tiles.count; ++tile) {
            noc_async_read(input.get_noc_addr(row * args.row_tiles + tiles.first + tile), address + tile * kTileBytes,
                           kTileBytes);
        }
        if constexpr (kConstants.has_mask) {
            cb_reserve_back(kMask, kBlockTiles);
            start_reading_mask<get_tile_size(kMask)>(tensor<kMaskSlot>(), {mask_page + tiles.first, tiles.count},
                                                     get_write_ptr(kMask));
        }
        noc_async_read_barrier();
        if constexpr (kConstants.has_mask) {
            complete_mask<get_tile_size(kMask)>(args.mask, tiles.count, tail_columns, get_write_ptr(kMask));
            cb_push_back(kMask, kBlockTiles);
        }
        if (tail_columns != 0) {
            clear_columns<kTileBytes>(address + (tiles.count - 1) * kTileBytes, tail_columns);
        }
        cb_push_back(kInput, kBlockTiles);
    });
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    if (!kConstants.has_mask && args.tail_columns != 0) {
        make_padding_mask<kMask>(args.tail_columns);
    }
    const Span rows = share_of(args.tile_rows, args.cores, core_index(args.grid_width));
    for (uint32_t row = rows.first; row < rows.end(); ++row) {
        for (uint32_t sweep = 0; sweep < (args.keeps_row ? 1 : kConstants.sweeps()); ++sweep) {
            read_row(args, row);
        }
    }
}
