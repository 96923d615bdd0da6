// Puts the taps of this processor's units together, and writes their results. See contract.h.
#include "ops/device/tile_cache.h"
#include "ops/device/write_block.h"
#include "ops/pack_rows/kernels/packed_rows.h"
#include "ops/resample/kernels/table.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::resample;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr bool kHasWeights = kConstants.has_weights != 0;
constexpr bool kReadsRows = kConstants.has_device_table != 0;
constexpr uint32_t kGroupTiles = kConstants.group_tiles;
constexpr uint32_t kChunkTaps = kConstants.chunk_taps();
constexpr Buffer own(Buffer buffer) { return buffer_of(buffer, kConstants.processor); }

constexpr uint32_t kTileBytes = get_tile_size(own(kTaps));
using Layout = TileLayout<kTileBytes>;
constexpr uint32_t kWeightTileBytes = sizeof(uint32_t) * kTileElements;

/// Rows that lie within one face of the source and one of the tile being built.
struct Run {
    uint32_t page;  ///< the group's first, or Entry::kZeros
    uint16_t from;  ///< bytes into that page
    uint16_t bytes;
    uint32_t to;
};

class Gatherer {
public:
    explicit Gatherer(const Args& args)
        : args_(args),
          source_(get_write_ptr(own(kSourceCache)), kGroupTiles * kTileBytes, kReadsRows ? 0 : kSourceSlots),
          table_(get_write_ptr(own(kTableCache))) {}

    /// Fills the tiles of a chunk's taps, and the weights' first columns.
    void gather(uint32_t tile_row, Span columns, uint32_t chunk, uint32_t taps, uint32_t weights) {
        columns_ = columns;
        end_ = runs_;
        const uint32_t first = tile_row * kTileSide;
        const uint32_t count = least(kTileSide, args_.rows - first);
        const uint32_t line = first / args_.inner;
        uint32_t outer = line / args_.positions;
        uint32_t position = line - outer * args_.positions;
        uint32_t inner = first - line * args_.inner;
        for (uint32_t row = 0; row < count; inner = 0) {
            const volatile tt_l1_ptr Entry* entries = table_.entries_at(args_, position, chunk);
            const uint32_t base = outer * args_.source_positions * args_.inner + inner;
            const bool is_scattered = args_.inner == 1;
            const uint32_t positions =
                is_scattered
                    ? least(count - row, least(args_.positions - position, kPagePositions - position % kPagePositions))
                    : 1;
            const Span rows{row, is_scattered ? positions : least(count - row, args_.inner - inner)};
            for (uint32_t tap = 0; tap < kChunkTaps; ++tap, entries += kPagePositions) {
                const Target target{taps + tap * kGroupTiles * kTileBytes, weights + tap * kWeightTileBytes};
                if (is_scattered) {
                    list_single_rows(entries, base, rows, target);
                } else {
                    list_neighbours(*entries, base, rows, target);
                }
            }
            row = rows.end();
            position += positions;
            if (position == args_.positions) {
                position = 0;
                ++outer;
            }
        }
        if constexpr (kReadsRows) {
            read_runs();
        } else {
            copy_runs();
        }
        source_.settle();
    }

private:
    /// The addresses of one tap's tiles.
    struct Target {
        uint32_t rows;
        uint32_t weights;
    };

    struct Found {
        uint32_t page;
        uint32_t address;
    };

    /// The last group of a row may be short.
    uint32_t key_of(uint32_t page) const { return page * kGroupTiles + columns_.count - 1; }

    [[gnu::noinline]] void fetch(uint32_t page, uint32_t address) const {
        const auto source = tensor<kSourceSlot>();
        for (uint32_t tile = 0; tile < columns_.count; ++tile) {
            noc_async_read(source.get_noc_addr(page + tile), address + tile * kTileBytes, kTileBytes);
        }
    }

    [[gnu::noinline]] void prefetch(uint32_t page) {
        source_.prefetch(key_of(page), page % kSourceSlots, [&](uint32_t address) { fetch(page, address); });
    }

    [[gnu::noinline]] uint32_t find(uint32_t page) {
        return source_.find(
            key_of(page), page % kSourceSlots, [&](uint32_t address) { fetch(page, address); },
            [](uint32_t /*address*/) {});
    }

    /// One row for each entry.
    [[gnu::noinline]] void list_single_rows(const volatile tt_l1_ptr Entry* entry, uint32_t base, Span rows,
                                            Target target) {
        const uint32_t row_tiles = args_.source_row_tiles;
        const uint32_t first_column = columns_.first;
        Run* run = end_;
        // The rows of a shuffle come from two pages in turn.
        uint32_t held = Entry::kZeros;
        uint32_t held_before = Entry::kZeros;
        for (uint32_t row = rows.first; row < rows.end(); ++row, ++entry, ++run) {
            const uint32_t position = entry->position;
            const uint32_t detail = entry->detail;
            const uint32_t source_row = base + position;
            const uint32_t page = source_row / kTileSide * row_tiles + first_column + (kHasWeights ? 0 : detail);
            *run = {page, static_cast<uint16_t>(offset_of_row<kTileBytes>(source_row % kTileSide)),
                    Layout::kFaceRowBytes, target.rows + offset_of_row<kTileBytes>(row)};
            if constexpr (kHasWeights) {
                *l1_pointer(target.weights + offset_of_row<kWeightTileBytes>(row)) = detail;
            }
            if (position == Entry::kZeros) {
                run->page = Entry::kZeros;
            } else if (!kReadsRows && page != held && page != held_before) {
                held_before = held;
                prefetch(held = page);
            }
        }
        end_ = run;
    }

    /// Rows that share an entry.
    [[gnu::noinline]] void list_neighbours(const volatile tt_l1_ptr Entry& entry, uint32_t base, Span rows,
                                           Target target) {
        const bool is_zero = entry.position == Entry::kZeros;
        const uint32_t detail = entry.detail;
        uint32_t source_row = base + entry.position * args_.inner;
        for (uint32_t row = rows.first; row < rows.end();) {
            const uint32_t count =
                least(rows.end() - row, least(kFaceSide - row % kFaceSide, kFaceSide - source_row % kFaceSide));
            const uint32_t page =
                source_row / kTileSide * args_.source_row_tiles + columns_.first + (kHasWeights ? 0 : detail);
            *end_++ = {is_zero ? Entry::kZeros : page,
                       static_cast<uint16_t>(offset_of_row<kTileBytes>(source_row % kTileSide)),
                       static_cast<uint16_t>(count * Layout::kFaceRowBytes),
                       target.rows + offset_of_row<kTileBytes>(row)};
            if (!kReadsRows && !is_zero) {
                prefetch(page);
            }
            volatile tt_l1_ptr uint32_t* weight = l1_pointer(target.weights + offset_of_row<kWeightTileBytes>(row));
            for (uint32_t index = 0; kHasWeights && index < count; ++index) {
                weight[index * kFaceSide] = detail;
            }
            row += count;
            source_row += count;
        }
    }

    uint32_t face_count() const { return least(2 * columns_.count, args_.faces - 2 * columns_.first); }

    [[gnu::noinline]] void read_runs() {
        for (const Run* run = runs_; run != end_; ++run) {
            if (run->page == Entry::kZeros) {
                clear(run->to, run->bytes, face_count());
            }
        }
        const auto for_each_row = [&](const auto& visit) {
            for (const Run* run = runs_; run != end_; ++run) {
                for (uint32_t done = 0; run->page != Entry::kZeros && done < run->bytes;
                     done += Layout::kFaceRowBytes) {
                    visit(run->page, run->from + done, run->to + done);
                }
            }
        };
        const uint32_t spare = get_write_ptr(own(kSourceCache));
        if constexpr (kConstants.is_packed != 0) {
            start_reading_packed_rows<kTileBytes, kTileBytes>(tensor<kSourceSlot>(), face_count(), spare, for_each_row);
        } else {
            start_reading_rows<kTileBytes>(tensor<kSourceSlot>(), face_count(), spare, for_each_row);
        }
    }

    [[gnu::noinline]] void copy_runs() {
        const uint32_t faces = face_count();
        const auto for_each_face = [faces](const auto& visit) {
#pragma GCC unroll 8
            for (uint32_t face = 0; face < 2 * kGroupTiles; ++face) {
                if (face == 0 || face < faces) {
                    visit(offset_of_face<kTileBytes>(face));
                }
            }
        };
        // The two pages that were found last. The earlier is forgotten if the later has taken its slot.
        Found held{Entry::kZeros, 0};
        Found held_before = held;
        // Whether both have been found since the cache last waited, so that it knows them to be in use.
        bool are_in_use = false;
        uint32_t bytes = 0;  // that the NoC is set up for; any other read undoes that
        for (const Run *run = runs_, *const end = end_; run != end; ++run) {
            const uint32_t to = run->to;
            if (run->page == Entry::kZeros) {
                clear(to, run->bytes, faces);
                bytes = 0;
                continue;
            }
            if (run->page != held.page) {
                const Found last = held;
                if (are_in_use && run->page == held_before.page) {
                    held = held_before;
                } else {
                    are_in_use = run->page == held_before.page;
                    held = {run->page, find(run->page)};
                    bytes = 0;
                }
                held_before = last.address != held.address ? last : Found{Entry::kZeros, 0};
            }
            const uint32_t from = held.address + run->from;
            if (run->bytes != bytes) {
                noc_async_read_one_packet_set_state(get_noc_addr(from), bytes = run->bytes);
            }
            for_each_face([=](uint32_t offset) { noc_async_read_one_packet_with_state(from + offset, to + offset); });
        }
    }

    [[gnu::noinline]] static void clear(uint32_t to, uint32_t bytes, uint32_t faces) {
        for (uint32_t face = 0; face < faces; ++face) {
            start_clearing(to + offset_of_face<kTileBytes>(face), bytes);
        }
    }

    const Args args_;
    TileCache source_;
    Table table_;
    Span columns_{};
    Run* end_ = nullptr;
    Run runs_[kChunkTaps * kTileSide];
};

}  // namespace

void kernel_main() {
    constexpr Buffer kFinished = own(kHasWeights ? kResults : kTaps);
    const auto args = common_args<Args>();
    const auto output = tensor<kOutputSlot>();
    Gatherer gatherer(args);

    Span unwritten{0, 0};
    const auto write_last_unit = [&] {
        if (unwritten.count > 0) {
            write_block<kFinished, kGroupTiles>(output, unwritten);
        }
    };
    const Span units = args.units_of(kGroupTiles, core_index(args.grid_width), kConstants.processor);
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const uint32_t tile_row = args.tile_row_of(unit);
        const Span columns = args.columns_of(kGroupTiles, unit);
        for (uint32_t chunk = 0; chunk < args.chunks; ++chunk) {
            cb_reserve_back(own(kTaps), kChunkTaps * kGroupTiles);
            if constexpr (kHasWeights) {
                cb_reserve_back(own(kWeights), kChunkTaps);
                const uint32_t weights = get_write_ptr(own(kWeights));
                gatherer.gather(tile_row, columns, chunk, get_write_ptr(own(kTaps)), weights);
                await_stores(weights);
                cb_push_back(own(kWeights), kChunkTaps);
            } else {
                gatherer.gather(tile_row, columns, chunk, get_write_ptr(own(kTaps)), 0);
            }
            cb_push_back(own(kTaps), kChunkTaps * kGroupTiles);
        }
        write_last_unit();
        unwritten = {tile_row * args.row_tiles() + columns.first, columns.count};
    }
    write_last_unit();
    noc_async_write_barrier();
}
