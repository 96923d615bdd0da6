// Builds this processor's tiles of the output, or their transposes, and writes them. See contract.h.
#include "ops/device/padding.h"
#include "ops/device/tile_cache.h"
#include "ops/rearrange/contract.h"

using namespace tilefuse::kernel;
using namespace tilefuse::contract::rearrange;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr Buffer own(Buffer buffer) { return buffer_of(buffer, kConstants.processor); }
constexpr uint32_t kTileBytes = get_tile_size(own(kBuilt));
using Layout = TileLayout<kTileBytes>;
using Element = Layout::Element;

template <uint32_t Index = 0>
void start_reading_tile(uint32_t source, uint32_t page, uint32_t address) {
    if (Index + 1 == kConstants.sources || source == Index) {
        noc_async_read(tensor<kFirstSource + Index>().get_noc_addr(page), address, kTileBytes);
    } else if constexpr (Index + 1 < kConstants.sources) {
        start_reading_tile<Index + 1>(source, page, address);
    }
}

/// Elements that lie within one face of the source and one of the tile being built.
struct Block {
    uint32_t page;
    uint32_t from;  ///< bytes into that page
    uint32_t to;
    uint32_t rows;
    uint32_t columns;
};

/// Cuts `rows` by `columns` of the built tile, which start at `row` and `column` of the source, at the source's faces.
template <class Visit>
void for_each_block(const Source& source, uint32_t row, uint32_t column, Span rows, Span columns, const Visit& visit) {
    const uint32_t row_tiles = divide_up(source.columns, kTileSide);
    for (uint32_t left = columns.first; left < columns.end();) {
        if (column >= source.columns) {
            column -= source.columns;
            ++row;
        }
        const uint32_t width =
            least(least(columns.end() - left, source.columns - column), kFaceSide - column % kFaceSide);
        for (uint32_t done = 0; done < rows.count;) {
            uint32_t stored_row = row + done;
            uint32_t height = rows.count - done;
            if (source.padding_rows != 0) {
                const uint32_t matrix = stored_row / source.rows;
                height = least(height, (matrix + 1) * source.rows - stored_row);
                stored_row += matrix * source.padding_rows;
            }
            height = least(height, kFaceSide - stored_row % kFaceSide);
            visit(Block{stored_row / kTileSide * row_tiles + column / kTileSide,
                        Layout::offset_of(stored_row % kTileSide, column % kTileSide),
                        Layout::offset_of(rows.first + done, left), height, width});
            done += height;
        }
        left += width;
        column += width;
    }
}

/// Calls `visit(source, block)` for one band of the tile whose entries are at `address`.
template <class Visit>
void for_each_block(uint32_t address, Span band, const Visit& visit) {
    const Span all_rows = kConstants.transposes ? Span{0, kTileSide} : band;
    const Span all_columns = kConstants.transposes ? band : Span{0, kTileSide};
    for (uint32_t index = 0; index < kConstants.sources; ++index, address += 2 * kPageBytes) {
        const auto source = common_item<Args, Source>(index);
        const volatile tt_l1_ptr Entry* down = l1_pointer<Entry>(address);
        const volatile tt_l1_ptr Entry* across = down + kPageEntries;
        for (Span columns{all_columns.first, 0}; columns.end() < all_columns.end();) {
            columns = {columns.end(), least(across[columns.end()].run, all_columns.end() - columns.end())};
            const uint32_t row = across[columns.first].row;
            const uint32_t column = across[columns.first].column;
            for (Span rows{all_rows.first, 0}; row != Entry::kAbsent && rows.end() < all_rows.end();) {
                rows = {rows.end(), least(down[rows.end()].run, all_rows.end() - rows.end())};
                if (const uint32_t more = down[rows.first].row; more != Entry::kAbsent) {
                    for_each_block(source, row + more, column + down[rows.first].column, rows, columns,
                                   [&](const Block& block) { visit(index, block); });
                }
            }
        }
    }
}

/// They are `Step` apart on both sides. Several loads go before their stores, which hides the time that a load takes.
template <uint32_t Step>
[[gnu::always_inline]] inline void copy_elements(uint32_t from, uint32_t to, uint32_t count) {
    const auto* source = l1_pointer<Element>(from);
    auto* target = l1_pointer<Element>(to);
    for (; count >= 4; count -= 4, source += 4 * Step, target += 4 * Step) {
        const Element first = source[0];
        const Element second = source[Step];
        const Element third = source[2 * Step];
        const Element fourth = source[3 * Step];
        target[0] = first;
        target[Step] = second;
        target[2 * Step] = third;
        target[3 * Step] = fourth;
    }
    for (; count > 0; --count, source += Step, target += Step) {
        *target = *source;
    }
}

/// The NoC moves whole lines of L1, and the processor anything else.
void copy(uint32_t from, uint32_t to, uint32_t rows, uint32_t columns) {
    constexpr uint32_t kLineBytes = 16;
    const uint32_t bytes = columns * sizeof(Element);
    if (columns == kFaceSide) {
        noc_async_read(get_noc_addr(from), to, rows * bytes);
        return;
    }
    if ((from | to | bytes) % kLineBytes == 0) {
        for (; rows > 0; --rows, from += Layout::kFaceRowBytes, to += Layout::kFaceRowBytes) {
            noc_async_read(get_noc_addr(from), to, bytes);
        }
    } else if (rows > columns) {
        for (; columns > 0; --columns, from += sizeof(Element), to += sizeof(Element)) {
            copy_elements<kFaceSide>(from, to, rows);
        }
    } else {
        for (; rows > 0; --rows, from += Layout::kFaceRowBytes, to += Layout::kFaceRowBytes) {
            copy_elements<1>(from, to, columns);
        }
    }
}

void start_reading_entries(const Args& args, uint32_t tile, uint32_t address) {
    const auto tables = tensor<kTables>();
    const uint32_t pages[2] = {tile / args.row_tiles, args.tile_rows + tile % args.row_tiles};
    for (uint32_t source = 0; source < kConstants.sources; ++source) {
        for (uint32_t side = 0; side < 2; ++side, address += kPageBytes) {
            const uint32_t page = source * (args.tile_rows + args.row_tiles) + pages[side ^ kConstants.transposes];
            noc_async_read(tables.get_noc_addr(page), address, kPageBytes);
        }
    }
}

void write_unit(const Args& args, uint32_t unit) {
    constexpr Buffer kFinished = own(kConstants.transposes ? kTurned : kBuilt);
    const Span band = args.band_of(unit);
    const uint32_t bytes = args.bands == 1 ? kTileBytes : band.count * Layout::kFaceRowBytes;
    cb_wait_front(kFinished, 1);
    for (uint32_t column = 0; column < (args.bands == 1 ? kFaceSide : kTileSide); column += kFaceSide) {
        const uint32_t offset = Layout::offset_of(band.first, column);
        noc_async_write(get_read_ptr(kFinished) + offset, tensor<kOutput>().get_noc_addr(unit / args.bands, offset),
                        bytes);
    }
    noc_async_writes_flushed();
    cb_pop_front(kFinished, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const uint32_t entries = get_write_ptr(own(kEntries));
    const uint32_t fill = get_write_ptr(own(kFill));
    fill_words(fill, Layout::kFaceBytes, args.fill_word);
    TileCache cache(get_write_ptr(own(kCache)), kTileBytes, args.cache_slots);
    const auto key_of = [](uint32_t source, const Block& block) { return block.page * kConstants.sources + source; };

    const Span units = args.units_of(core_index(args.grid_width), kConstants.processor);
    for (uint32_t unit = units.first; unit < units.end(); ++unit) {
        const Span band = args.band_of(unit);
        start_reading_entries(args, unit / args.bands, entries);
        cb_reserve_back(own(kBuilt), 1);
        const uint32_t built = get_write_ptr(own(kBuilt));
        for (uint32_t done = 0; done < kTileBytes; done += Layout::kFaceBytes) {
            noc_async_read(get_noc_addr(fill), built + done, Layout::kFaceBytes);
        }
        if (unit > units.first) {
            write_unit(args, unit - 1);
        }
        cache.settle();
        for_each_block(entries, band, [&](uint32_t source, const Block& block) {
            const uint32_t key = key_of(source, block);
            cache.prefetch(key, key % args.cache_slots,
                           [&](uint32_t address) { start_reading_tile(source, block.page, address); });
        });
        for_each_block(entries, band, [&](uint32_t source, const Block& block) {
            const uint32_t key = key_of(source, block);
            const uint32_t page = cache.find(
                key, key % args.cache_slots, [&](uint32_t address) { start_reading_tile(source, block.page, address); },
                [](uint32_t /*address*/) {});
            copy(page + block.from, built + block.to, block.rows, block.columns);
        });
        cache.settle();
        await_stores(built);
        cb_push_back(own(kBuilt), 1);
    }
    if (units.count > 0) {
        write_unit(args, units.end() - 1);
    }
    noc_async_write_barrier();
}
