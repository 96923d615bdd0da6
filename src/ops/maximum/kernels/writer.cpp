// Writes each unit's outputs. See contract.h.
#include "ops/maximum/contract.h"
#include "ops/panes/kernels/outputs.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::maximum;

void kernel_main() {
    const auto args = common_args<Args>();
    for_each_unit(args, core_index(args.grid_width), [&](uint32_t pane, Span tiles, bool /*has_next*/) {
        const panes::Outputs outputs(args.grid, get_write_ptr(kOutputRoom), pane, {args.row_tiles, tiles});
        cb_wait_front(kResults, args.result_tiles());
        noc_async_writes_flushed();
        outputs.write(get_read_ptr(kResults), tensor<kOutputSlot>());
        cb_pop_front(kResults, args.result_tiles());
    });
    noc_async_write_barrier();
}
