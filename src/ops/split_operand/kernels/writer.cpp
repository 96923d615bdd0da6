// Writes each strip's terms to their columns of the operand. Whoever has a row's first strip also writes its ones.
#include "ops/split_operand/kernels/write_terms.h"

using namespace tilefuse::kernel;
namespace split = tilefuse::contract::split;

constexpr auto kConstants = constants<split::Constants>();

void kernel_main() {
    const auto args = common_args<split::Args>();
    const auto operand = tensor<split::kOutput>();
    const uint32_t tile_bytes = get_tile_size(split::kOperand);
    const uint32_t slot_tiles = args.strip_k * kConstants.terms;
    if (args.has_ones) {
        make_bias_columns(get_write_ptr(split::kOnes));
    }

    split::for_each_strip(args, core_index(args.grid_width), [&](uint32_t row, Span strip_k) {
        const uint32_t row_page = row * args.output_tiles_per_row;
        if (args.has_ones && strip_k.first == 0) {
            const uint32_t last_page = row_page + args.output_tiles_per_row - 1;
            noc_async_write(get_write_ptr(split::kOnes), operand.get_noc_addr(last_page), tile_bytes);
        }
        cb_wait_front(split::kOperand, slot_tiles);
        uint32_t address = get_read_ptr(split::kOperand);
        for (uint32_t index = 0; index < kConstants.parts; ++index) {
            const auto part = common_item<split::Args, split::Part>(index);
            const Span tiles = overlap(part.k, strip_k);
            for (uint32_t k = tiles.first; k < tiles.end(); ++k) {
                write_terms(operand, part.terms, row_page + k - part.k.first, address, address + tile_bytes,
                            tile_bytes);
                address += kConstants.terms * tile_bytes;
            }
        }
        noc_async_writes_flushed();
        cb_pop_front(split::kOperand, slot_tiles);
    });
    noc_async_write_barrier();
}
