// Makes the patterns of this processor's units, brings their tiles, and writes their results. See contract.h.
#include "ops/blend/contract.h"
#include "ops/device/padding.h"
#include "ops/device/tile_cache.h"
#include "ops/pick/kernels/segments.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::blend;

namespace {

constexpr uint32_t kProcessor = constants<Constants>().processor;
constexpr Buffer own(Buffer buffer) { return buffer_of(buffer, kProcessor); }
constexpr uint32_t kTileBytes = get_tile_size(own(kSources));

/// Returns the end of the entries.
[[gnu::noinline]] uint32_t store_weights(uint32_t entries, uint32_t count, uint32_t weights, uint32_t pattern) {
    const volatile tt_l1_ptr Entry* entry = l1_pointer<Entry>(entries);
    const auto store = [&](auto batch) __attribute__((always_inline)) {
        constexpr uint32_t kBatch = decltype(batch)::value;
        uint32_t values[kBatch];
        uint32_t places[kBatch];
#pragma GCC unroll 4
        for (uint32_t index = 0; index < kBatch; ++index) {
            values[index] = entry[index].from;
            places[index] = entry[index].to;
        }
#pragma GCC unroll 4
        for (uint32_t& value : values) {
            value = *l1_pointer<uint16_t>(weights + value);
        }
#pragma GCC unroll 4
        for (uint32_t index = 0; index < kBatch; ++index) {
            *l1_pointer<uint16_t>(pattern + places[index]) = values[index];
        }
        entry += kBatch;
        count -= kBatch;
    };
    const uint32_t end = entries + count * sizeof(Entry);
    while (count >= 4) {
        store(std::integral_constant<uint32_t, 4>());
    }
    while (count > 0) {
        store(std::integral_constant<uint32_t, 1>());
    }
    return end;
}

class Feeder {
public:
    explicit Feeder(const Args& args)
        : args_(args), cache_(get_write_ptr(own(kCache)), args.group_tiles * kTileBytes, args.cache_slots) {}

    /// Of the unit whose page is at `address`. All of the processor's reads have landed when it returns.
    void feed(uint32_t address, Span columns) {
        columns_ = columns;
        const volatile tt_l1_ptr Unit& unit = *l1_pointer<Unit>(address);
        const uint32_t reads = unit.reads;
        const uint32_t count = unit.patterns;
        const uint32_t weights = get_write_ptr(own(kWeights));
        start_reading_segments<kWeightSlot, 1>(address += sizeof(Unit), reads, weights);
        const volatile tt_l1_ptr Pattern* patterns =
            l1_pointer<Pattern>(address += reads * sizeof(tilefuse::contract::pick::Read));
        uint32_t entries = address + count * sizeof(Pattern);
        for (uint32_t index = 0; index < count; ++index) {
            const uint32_t row = patterns[index].tile_row;
            cache_.prefetch(page_of(row), row % args_.cache_slots, [&](uint32_t slot) { fetch(row, slot); });
        }
        cb_reserve_back(own(kCounts), 1);
        fill_words(get_write_ptr(own(kCounts)), sizeof(uint32_t), count);
        cb_push_back(own(kCounts), 1);
        for_each_chunk({0, count}, kChunkPatterns, [&](Span chunk) {
            cb_reserve_back(own(kPatterns), kChunkPatterns);
            cb_reserve_back(own(kSources), kChunkPatterns * args_.group_tiles);
            const uint32_t first = get_write_ptr(own(kPatterns));
            start_clearing(first, chunk.count * kTileBytes);
            for (uint32_t index = 0; index < chunk.count; ++index) {
                noc_async_read(get_noc_addr(find(patterns[chunk.first + index].tile_row)),
                               get_write_ptr(own(kSources)) + index * args_.group_tiles * kTileBytes,
                               columns.count * kTileBytes);
            }
            cache_.settle();
            for (uint32_t index = 0; index < chunk.count; ++index) {
                entries =
                    store_weights(entries, patterns[chunk.first + index].entries, weights, first + index * kTileBytes);
            }
            await_stores(first);
            cb_push_back(own(kPatterns), kChunkPatterns);
            cb_push_back(own(kSources), kChunkPatterns * args_.group_tiles);
        });
        cache_.settle();
    }

private:
    uint32_t page_of(uint32_t tile_row) const { return tile_row * args_.row_tiles + columns_.first; }

    [[gnu::noinline]] void fetch(uint32_t tile_row, uint32_t address) const {
        for (uint32_t tile = 0; tile < columns_.count; ++tile) {
            noc_async_read(tensor<kSourceSlot>().get_noc_addr(page_of(tile_row) + tile), address + tile * kTileBytes,
                           kTileBytes);
        }
    }

    /// Padding may hold anything, and would set the exponent of a group of products even against zeros.
    uint32_t find(uint32_t row) {
        return cache_.find(
            page_of(row), row % args_.cache_slots, [&](uint32_t address) { fetch(row, address); },
            [&](uint32_t address) {
                for (uint32_t tile = 0; row == args_.source_rows / kTileSide && tile < columns_.count; ++tile) {
                    start_clearing_rows<kTileBytes>(address + tile * kTileBytes, args_.source_rows % kTileSide);
                    noc_async_read_barrier();
                }
            });
    }

    const Args& args_;
    TileCache cache_;
    Span columns_{};
};

void write_results(const Args& args, Span pages) {
    if (pages.count > 0) {
        cb_wait_front(own(kResults), args.group_tiles);
        for (uint32_t tile = 0; tile < pages.count; ++tile) {
            noc_async_write(get_read_ptr(own(kResults)) + tile * kTileBytes,
                            tensor<kOutputSlot>().get_noc_addr(pages.first + tile), kTileBytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(own(kResults), args.group_tiles);
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const auto units = core_args<Span>();
    const auto address_of = [&](uint32_t unit) {
        return get_write_ptr(own(kUnits)) + unit / kProcessors % 2 * args.unit_bytes;
    };
    const auto start_reading = [&](uint32_t unit) {
        if (unit < units.end()) {
            noc_async_read(tensor<kUnitSlot>().get_noc_addr(unit), address_of(unit), args.unit_bytes);
        }
    };
    Feeder feeder(args);
    Span unwritten{};
    for_each_chunk({0, args.row_tiles}, args.group_tiles, [&](Span columns) {
        start_reading(units.first + kProcessor);
        noc_async_read_barrier();
        for (uint32_t unit = units.first + kProcessor; unit < units.end(); unit += kProcessors) {
            start_reading(unit + kProcessors);
            feeder.feed(address_of(unit), columns);
            write_results(args, unwritten);
            unwritten = {l1_pointer<Unit>(address_of(unit))->tile_row * args.row_tiles + columns.first, columns.count};
        }
    });
    write_results(args, unwritten);
    noc_async_write_barrier();
}
