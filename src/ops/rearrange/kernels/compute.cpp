// Transposes each tile that the reader has built.
#include "ops/device/section.h"
#include "ops/rearrange/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::rearrange;

void kernel_main() {
    const auto args = common_args<Args>();
    start_compute(kBuilt, kTurned);
    for (uint32_t left = share_of(args.units(), args.cores, core_index(args.grid_width)).count; left > 0; --left) {
        cb_wait_front(kBuilt, 1);
        const Section dest;
        dest[0].load_transposed({kBuilt});
        cb_pop_front(kBuilt, 1);
        dest.finish({0, 1}, kTurned, 1);
    }
}
