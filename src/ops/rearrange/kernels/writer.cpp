// Writes this core's units of the output.
#include "ops/device/padding.h"
#include "ops/device/write_block.h"
#include "ops/rearrange/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::rearrange;

void kernel_main() {
    constexpr Buffer kFinished = constants<Constants>().transposes ? kTurned : kBuilt;
    const auto args = common_args<Args>();
    const auto output = tensor<kOutput>();
    using Layout = TileLayout<get_tile_size(kFinished)>;
    for_each_chunk(share_of(args.units(), args.cores, core_index(args.grid_width)), 1, [&](Span unit) {
        if (args.bands == 1) {
            write_block<kFinished, 1>(output, unit);
            return;
        }
        const Span band = args.band_of(unit.first);
        cb_wait_front(kFinished, 1);
        for (uint32_t column = 0; column < kTileSide; column += kFaceSide) {
            const uint32_t offset = Layout::offset_of(band.first, column);
            noc_async_write(get_read_ptr(kFinished) + offset, output.get_noc_addr(unit.first / args.bands, offset),
                            band.count * Layout::kFaceRowBytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(kFinished, 1);
    });
    noc_async_write_barrier();
}
