// Writes the tile of each of this core's units.
#include "ops/device/write_block.h"
#include "ops/reduce/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::reduce;

void kernel_main() {
    const auto args = common_args<Args>();
    const auto output = tensor<kOutputSlot>();
    for_each_chunk(share_of(args.units, args.cores, core_index(args.grid_width)), 1,
                   [&](Span page) { write_block<kOutput, 1>(output, page); });
    noc_async_write_barrier();
}
