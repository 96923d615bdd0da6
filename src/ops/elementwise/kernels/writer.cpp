// Writes this core's blocks of the output.
#include "ops/device/write_block.h"
#include "ops/elementwise/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::elementwise;

void kernel_main() {
    const auto args = common_args<Args>();
    const auto output = tensor<kOutputSlot>();
    for_each_chunk(share_of(args.tiles, args.cores, core_index(args.grid_width)), kBlockTiles,
                   [&](Span pages) { write_block<kOutput, kBlockTiles>(output, pages); });
    noc_async_write_barrier();
}
