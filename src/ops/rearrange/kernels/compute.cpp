// Transposes each tile that the movers have built.
#include "ops/device/section.h"
#include "ops/rearrange/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::rearrange;

void kernel_main() {
    const auto args = common_args<Args>();
    start_compute(kBuilt, kTurned);
    const uint32_t core = core_index(args.grid_width);
    // Processor 1 has as many units as processor 0, or one less.
    for (uint32_t turn = 0, end = args.units_of(core, 0).count + args.units_of(core, 1).count; turn < end; ++turn) {
        const auto own = [&](Buffer buffer) { return Tiles(buffer_of(buffer, turn % kProcessors)).like(buffer); };
        cb_wait_front(own(kBuilt).id(), 1);
        const Section dest;
        dest[0].load_transposed({own(kBuilt)});
        cb_pop_front(own(kBuilt).id(), 1);
        dest.finish({0, 1}, own(kTurned), 1);
    }
}
