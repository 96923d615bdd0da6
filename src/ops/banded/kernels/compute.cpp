// Multiplies each run's pattern by the sources of its items. See contract.h.
#include "ops/banded/contract.h"
#include "ops/device/section.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::banded;

void kernel_main() {
    const auto args = common_args<Args>();
    start_compute(kSources, kResults);
    for (uint32_t runs = share_of(args.runs, args.cores, core_index(args.grid_width)).count; runs > 0; --runs) {
        cb_wait_front(kPattern, args.rows * args.sources);
        for_each_chunk({0, args.run_items}, kBatchItems, [&](Span items) {
            cb_wait_front(kSources, kBatchItems * args.sources);
            for (uint32_t item = 0; item < items.count; ++item) {
                const Section dest;
                const Products products = dest.products(kPattern, kSources, args.rows, 1);
                for (uint32_t source = 0; source < args.sources; ++source) {
                    products.add({kPattern, source * args.rows}, item * args.sources + source);
                }
                dest.finish({0, args.rows}, kResults, args.rows);
            }
            cb_pop_front(kSources, kBatchItems * args.sources);
        });
        cb_pop_front(kPattern, args.rows * args.sources);
    }
}
