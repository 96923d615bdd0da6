// Sorts each of this processor's chunks of indices into buckets, by counting. See contract.h.
#include "ops/device/dataflow.h"
#include "ops/resample/kernels/position.h"
#include "ops/scatter/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::scatter;

namespace {

constexpr uint32_t kProcessor = constants<SortConstants>().processor;

/// Calls `visit(update, word)` in the order of the updates.
template <class Visit>
void for_each_index(uint32_t tile, uint32_t count, const Visit& visit) {
    for (uint32_t first = 0; first < count; first += kFaceSide) {
        volatile tt_l1_ptr uint32_t* word = l1_pointer(tile) + tile_element_index(first / kTileSide, first % kTileSide);
        for (uint32_t update = first, end = least(first + kFaceSide, count); update < end; ++update, ++word) {
            visit(update, *word);
        }
    }
}

void sort(const Buckets buckets, uint32_t tile, uint32_t count, uint32_t sorted) {
    uint16_t next[kMostBuckets + 1];
    for (uint32_t bucket = 0; bucket <= buckets.count(); ++bucket) {
        next[bucket] = 0;
    }
    for_each_index(tile, count, [&](uint32_t /*update*/, volatile tt_l1_ptr uint32_t& word) {
        const uint32_t row = position_of(word, buckets.rows);
        word = row;
        if (row != kNoPosition) {
            ++next[(row >> buckets.shift) + 1];
        }
    });
    uint32_t start = 0;
    for (uint32_t bucket = 0; bucket <= buckets.count(); ++bucket) {
        start += next[bucket];
        l1_pointer<uint16_t>(sorted + kChunkBytes)[bucket] = next[bucket] = start;
    }
    for_each_index(tile, count, [&](uint32_t update, uint32_t row) {
        if (row != kNoPosition) {
            l1_pointer(sorted)[next[row >> buckets.shift]++] = row * kChunkUpdates + update;
        }
    });
    await_stores(sorted);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<SortArgs>();
    const auto output = tensor<kSortedSlot>();
    const uint32_t tile = get_write_ptr(kProcessor);
    const uint32_t sorted = tile + kChunkBytes;
    const Span chunks = tilefuse::contract::share_of(divide_up(args.updates, kChunkUpdates), kProcessors * args.cores,
                                                     kProcessor * args.cores + core_index(args.grid_width));
    for (uint32_t chunk = chunks.first; chunk < chunks.end(); ++chunk) {
        noc_async_read(tensor<kTableSlot>().get_noc_addr(chunk), tile, kChunkBytes);
        noc_async_writes_flushed();
        start_clearing(sorted, 2 * kChunkBytes);
        noc_async_read_barrier();
        sort(args.buckets, tile, least(kChunkUpdates, args.updates - chunk * kChunkUpdates), sorted);
        noc_async_write(sorted, output.get_noc_addr(2 * chunk), kChunkBytes);
        noc_async_write(sorted + kChunkBytes, output.get_noc_addr(2 * chunk + 1), kChunkBytes);
    }
    noc_async_write_barrier();
}
