// Expands this core's chunks of image rows to pixel pages. One kernel reads and writes, on one NoC.
//
// Pages that share a bank lie one after another there. So a chunk is put together bank by bank, spaced as in the bank,
// and leaves in one write a bank and not one a pixel. While it is put together, the next chunk is read and the last
// one written.
#include "ops/ingest/kernels/levels.h"

using namespace tilefuse::kernel;

using Element = std::conditional_t<constants<ingest::Constants>().element_bytes == 2, uint16_t, uint32_t>;

static Levels<Element> levels;

struct Pixel {
    uint32_t red;
    uint32_t green;
    uint32_t blue;
};

inline Pixel load_pixel(uint32_t address) {
    const volatile tt_l1_ptr uint8_t* bytes = l1_pointer<uint8_t>(address);
    return {bytes[0], bytes[1], bytes[2]};
}

/// Expands `count` pixels that are `pixel_stride` bytes apart. The channels after blue are zero already.
inline void expand(uint32_t pixel, uint32_t pixel_stride, uint32_t page, uint32_t page_stride, uint32_t count) {
    const Element* const reds = levels.of[0];
    const Element* const greens = levels.of[1];
    const Element* const blues = levels.of[2];
    const auto store = [&](Pixel bytes) {
        const Pixel values{reds[bytes.red], greens[bytes.green], blues[bytes.blue]};
        volatile tt_l1_ptr Element* channels = l1_pointer<Element>(page);
        channels[0] = values.red;
        channels[1] = values.green;
        channels[2] = values.blue;
        page += page_stride;
    };
    // Loads from L1 that follow each other overlap, and one alone takes 8 cycles.
    for (; count >= 4; count -= 4, pixel += 4 * pixel_stride) {
        const Pixel batch[] = {load_pixel(pixel), load_pixel(pixel + pixel_stride),
                               load_pixel(pixel + 2 * pixel_stride), load_pixel(pixel + 3 * pixel_stride)};
#pragma GCC unroll 4
        for (const Pixel& bytes : batch) {
            store(bytes);
        }
    }
    for (; count > 0; --count, pixel += pixel_stride) {
        store(load_pixel(pixel));
    }
}

void kernel_main() {
    const auto args = common_args<ingest::Args>();
    const auto image = tensor<ingest::kRows>();
    const auto output = tensor<ingest::kOutput>();
    const uint32_t chunks_per_row = divide_up(args.width, args.chunk_pixels);
    const uint32_t core = core_index(args.grid_width);
    const Span chunks = share_of(args.rows * chunks_per_row, args.cores, core);

    const auto pixels_of = [&](uint32_t chunk) {
        const uint32_t first = chunk % chunks_per_row * args.chunk_pixels;
        return Span{first, least(args.chunk_pixels, args.width - first)};
    };
    const auto start_reading = [&](uint32_t chunk) {
        const Span pixels = pixels_of(chunk);
        return start_reading_bytes(image, chunk / chunks_per_row,
                                   {pixels.first * ingest::kRgb, pixels.count * ingest::kRgb},
                                   get_write_ptr(ingest::kBytes) + chunk % 2 * args.byte_slot_bytes());
    };

    uint32_t next_bytes = start_reading(chunks.first);
    start_clearing(get_write_ptr(ingest::kPages), least(2, chunks.count) * args.page_slot_bytes());
    levels.build(args.ramps);

    for (uint32_t chunk = chunks.first; chunk < chunks.end(); ++chunk) {
        noc_async_read_barrier();
        const uint32_t bytes = next_bytes;
        if (chunk + 1 < chunks.end()) {
            next_bytes = start_reading(chunk + 1);
        }
        const Span pixels = pixels_of(chunk);
        const uint32_t first_page = chunk / chunks_per_row * args.width + pixels.first;
        uint32_t pages = get_write_ptr(ingest::kPages) + (chunk - chunks.first) % 2 * args.page_slot_bytes();
        const uint32_t lanes = least(args.banks, pixels.count);
        for (uint32_t turn = 0; turn < lanes; ++turn) {
            // Cores start on different banks.
            const uint32_t lane = (turn + core) % lanes;
            const uint32_t count = divide_up(pixels.count - lane, args.banks);
            expand(bytes + lane * ingest::kRgb, args.banks * ingest::kRgb, pages, args.page_stride, count);
            if (turn == 0) {
                // The last chunk's writes have had time to leave, and the next chunk takes their slot.
                noc_async_writes_flushed();
            }
            await_stores(pages);
            noc_async_write(pages, output.get_noc_addr(first_page + lane),
                            (count - 1) * args.page_stride + args.page_bytes);
            pages += count * args.page_stride;
        }
    }
    noc_async_write_barrier();
}
