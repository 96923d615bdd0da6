// Writes this core's tiles of the output.
#include "ops/device/write_block.h"
#include "ops/rearrange/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::rearrange;

void kernel_main() {
    constexpr Buffer kFinished = constants<Constants>().transposes ? kTurned : kBuilt;
    const auto args = common_args<Args>();
    const auto output = tensor<kOutput>();
    for_each_chunk(share_of(args.tiles(), args.cores, core_index(args.grid_width)), 1,
                   [&](Span page) { write_block<kFinished, 1>(output, page); });
    noc_async_write_barrier();
}
