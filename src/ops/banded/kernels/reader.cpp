// Reads each run's pattern and the sources of its items. See contract.h.
#include "ops/banded/kernels/runs.h"
#include "ops/device/padding.h"

using namespace tilefuse::kernel;

void kernel_main() {
    constexpr uint32_t kTileBytes = get_tile_size(kSources);
    const auto args = common_args<Args>();
    const auto source = tensor<kSourceSlot>();
    const auto patterns = tensor<kPatternSlot>();
    const uint32_t pattern_tiles = args.rows * args.sources;
    for_each_run<kReaderRun>(args, [&](Run run, const volatile tt_l1_ptr uint32_t* words) {
        cb_reserve_back(kPattern, pattern_tiles);
        for (uint32_t tile = 0; tile < pattern_tiles; ++tile) {
            noc_async_read(patterns.get_noc_addr(run.first_pattern_page + tile),
                           get_write_ptr(kPattern) + tile * get_tile_size(kPattern), get_tile_size(kPattern));
        }
        for_each_chunk({0, args.run_items}, kBatchItems, [&](Span items) {
            cb_reserve_back(kSources, kBatchItems * args.sources);
            uint32_t tile = 0;
            uint32_t padded = 0;  // a bit for each
            for (uint32_t item = items.first; item < items.end(); ++item) {
                const volatile tt_l1_ptr uint32_t* pages = words + args.word_of(least(item, run.items - 1)) + 1;
                for (uint32_t index = 0; index < args.sources; ++index, ++tile) {
                    const uint32_t page = pages[index];
                    noc_async_read(source.get_noc_addr(page & ~kHasPadding),
                                   get_write_ptr(kSources) + tile * kTileBytes, kTileBytes);
                    padded |= page / kHasPadding << tile;
                }
            }
            noc_async_read_barrier();
            for (uint32_t address = get_write_ptr(kSources); padded != 0; padded >>= 1, address += kTileBytes) {
                if ((padded & 1) != 0) {
                    start_clearing_rows<kTileBytes>(address, args.tail_rows);
                    noc_async_read_barrier();
                }
            }
            if (items.first == 0) {
                cb_push_back(kPattern, pattern_tiles);
            }
            cb_push_back(kSources, kBatchItems * args.sources);
        });
    });
}
