// Softmax's writer. Writes this core's tile rows, a block at a time.
#include <cstdint>

#include "ops/device/write_block.h"
#include "ops/softmax/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::softmax;

void kernel_main() {
    const auto args = common_args<Args>();
    const auto output = tensor<kOutputSlot>();
    const Span rows = share_of(args.tile_rows, args.cores, core_index(args.grid_width));
    for (uint32_t row = rows.first; row < rows.end(); ++row) {
        for_each_chunk({row * args.row_tiles, args.row_tiles}, kBlockTiles,
                       [&](Span pages) { write_block<kOutput, kBlockTiles>(output, pages); });
    }
    noc_async_write_barrier();
}
