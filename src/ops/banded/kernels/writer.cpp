// Writes each item's tiles. See contract.h.
#include "ops/banded/kernels/runs.h"

using namespace tilefuse::kernel;

void kernel_main() {
    const auto args = common_args<Args>();
    const auto output = tensor<kOutputSlot>();
    for_each_run<kWriterRun>(args, [&](Run run, const volatile tt_l1_ptr uint32_t* words) {
        for (uint32_t item = 0; item < args.run_items; ++item) {
            cb_wait_front(kResults, args.rows);
            for (uint32_t row = 0; item < run.items && row < run.rows; ++row) {
                noc_async_write(get_read_ptr(kResults) + row * get_tile_size(kResults),
                                output.get_noc_addr(words[args.word_of(item)] + row * args.row_tiles),
                                get_tile_size(kResults));
            }
            noc_async_writes_flushed();
            cb_pop_front(kResults, args.rows);
        }
    });
    noc_async_write_barrier();
}
