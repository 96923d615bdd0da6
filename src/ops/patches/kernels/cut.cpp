// Makes this processor's tiles of patches: reads the runs of bytes that a tile needs, looks up their values, and writes
// the tile. Whatever is not a patch's value is zero.
#include <type_traits>

#include "ops/ingest/kernels/levels.h"
#include "ops/patches/contract.h"

using namespace tilefuse::kernel;
namespace patches = tilefuse::contract::patches;

constexpr uint32_t kProcessor = constants<patches::Constants>().processor;
using Element = std::conditional_t<constants<patches::Constants>().is_fp32 != 0, uint32_t, uint16_t>;
constexpr uint32_t kTileBytes = kTileElements * sizeof(Element);

static Levels<Element> levels;

/// The same bytes of one line of several patches that lie side by side, so that one read brings them all.
struct Run {
    Span tile_rows;
    Span tile_columns;
    uint32_t image_row;
    Span bytes;
    uint32_t slot_address;
};

template <class Visit>
inline void for_each_run(const patches::Args& args, uint32_t tile, const Visit& visit) {
    const uint32_t line_bytes = args.patch_size * ingest::kRgb;
    const uint32_t image = tile / args.tiles_per_row / args.tile_rows_per_image;
    const uint32_t top = tile / args.tiles_per_row % args.tile_rows_per_image * kTileSide;
    const uint32_t bottom = least(top + kTileSide, args.patch_rows.end());
    const uint32_t left = tile % args.tiles_per_row * kTileSide;
    const uint32_t right = least(left + kTileSide, line_bytes * args.patch_size);

    uint32_t slot_address = get_write_ptr(patches::bytes_buffer(kProcessor));
    for (uint32_t column = left; column < right;) {
        const uint32_t line = image * args.image_height + column / line_bytes;
        const uint32_t offset = column % line_bytes;
        const uint32_t columns = least(right - column, line_bytes - offset);
        for (uint32_t row = top > args.patch_rows.first ? top : args.patch_rows.first; row < bottom;) {
            const uint32_t patch = row - args.patch_rows.first;
            const uint32_t across = patch % args.patches_across;
            const uint32_t rows = least(bottom - row, args.patches_across - across);
            const Span bytes{across * line_bytes + offset, (rows - 1) * line_bytes + columns};
            visit(Run{{row - top, rows},
                      {column - left, columns},
                      line + patch / args.patches_across * args.patch_size,
                      bytes,
                      slot_address});
            slot_address += ingest::slot_bytes_for(bytes.count);
            row += rows;
        }
        column += columns;
    }
}

/// Goes along the rows, since stores that are side by side in L1 cost as much as one. A pixel's three loads overlap.
inline void look_up(const Run& run, uint32_t line_bytes, uint32_t tile_address) {
    const uint32_t first_byte = run.slot_address + run.bytes.first % ingest::kReadAlignment;
    for (uint32_t column = run.tile_columns.first; column < run.tile_columns.end();) {
        const uint32_t skipped = column - run.tile_columns.first;
        const uint32_t count = least(run.tile_columns.end(), (column / kFaceSide + 1) * kFaceSide) - column;
        const auto table_of = [&](uint32_t place) {
            return levels.of[(run.bytes.first + skipped + place) % ingest::kRgb];
        };
        const Element* const first = table_of(0);
        const Element* const second = table_of(1);
        const Element* const third = table_of(2);
        const uint32_t rest = count % ingest::kRgb;
        uint32_t row_bytes = first_byte + skipped;
        for (uint32_t row = run.tile_rows.first; row < run.tile_rows.end(); ++row, row_bytes += line_bytes) {
            const volatile tt_l1_ptr uint8_t* byte = l1_pointer<uint8_t>(row_bytes);
            volatile tt_l1_ptr Element* value = l1_pointer<Element>(tile_address) + tile_element_index(row, column);
            for (const auto* end = byte + count - rest; byte != end; byte += ingest::kRgb, value += ingest::kRgb) {
                const uint32_t pixel[ingest::kRgb] = {byte[0], byte[1], byte[2]};
                const Element values[ingest::kRgb] = {first[pixel[0]], second[pixel[1]], third[pixel[2]]};
                value[0] = values[0];
                value[1] = values[1];
                value[2] = values[2];
            }
            if (rest > 0) {
                value[0] = first[byte[0]];
            }
            if (rest > 1) {
                value[1] = second[byte[1]];
            }
        }
        column += count;
    }
}

void kernel_main() {
    const auto args = common_args<patches::Args>();
    const auto image = tensor<patches::kRows>();
    const auto output = tensor<patches::kOutput>();
    // Tiles are dealt out in turn, so that those of a short last row are the ones left over.
    const uint32_t first_tile = kProcessor * args.cores + core_index(args.grid_width);
    if (first_tile >= args.tiles) {
        return;
    }
    levels.build(args.ramps);
    const uint32_t tile_address = get_write_ptr(patches::tile_buffer(kProcessor));
    for (uint32_t tile = first_tile; tile < args.tiles; tile += patches::kProcessors * args.cores) {
        for_each_run(args, tile,
                     [&](const Run& run) { start_reading_bytes(image, run.image_row, run.bytes, run.slot_address); });
        noc_async_writes_flushed();
        start_clearing(tile_address, kTileBytes);
        noc_async_read_barrier();
        for_each_run(args, tile, [&](const Run& run) { look_up(run, args.patch_size * ingest::kRgb, tile_address); });
        await_stores(tile_address);
        noc_async_write(tile_address, output.get_noc_addr(tile), kTileBytes);
    }
    noc_async_write_barrier();
}
