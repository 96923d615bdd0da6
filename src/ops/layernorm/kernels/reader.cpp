// LayerNorm's reader. Streams this core's slice of each of its tile rows, and after each row exchanges both rounds of
// statistics with the partners. At the end it writes its share of the last row's output.
#include <cstdint>

#include "ops/device/write_block.h"
#include "ops/layernorm/kernels/exchange.h"
#include "ops/layernorm/kernels/slices.h"

using namespace tilefuse::kernel;

void kernel_main() {
    const auto args = common_args<Args>();
    const Work work = work_of(args, get_absolute_logical_x(), get_absolute_logical_y());
    if (work.rows.count == 0) {
        return;
    }
    Exchange sums(args, work, kSums, kSumsArrived, kSumTiles);
    Exchange moments(args, work, kMoments, kMomentsArrived, kMomentTiles);
    for (uint32_t row = work.rows.first; row < work.rows.end(); ++row) {
        const uint32_t first_page = row * args.row_tiles + work.columns.first;
        if constexpr (!constants<Constants>().has_residual) {
            read_slice(args, work, first_page);
        } else if (args.writer_reads_residual) {
            read_addends<InputAddend>(args, work, first_page);
        } else {
            read_addends<InputAddend, ResidualAddend>(args, work, first_page);
        }
        if (args.partners > 1) {
            sums.run();
            moments.run();
        }
    }

    const auto norm = tensor<kNormSlot>();
    const uint32_t last_row = work.rows.end() - 1;
    const uint32_t first_page = last_row * args.row_tiles + work.columns.first;
    for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
        if (work.reader_writes(last_row, first)) {
            write_block<kReadersNorm, kBlockTiles>(norm, {first_page + first, work.block_tiles(first)});
        }
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
