// Attention's writer. Writes each finished tile row of a head to its place among the merged heads, as it is or as the
// terms of a split operand. It also brings a mask that groups share, or makes the one for the keys' padding, and
// sends the shares that pass between clients and assistants.
#include <cstdint>

#include "ops/attention/kernels/mask_stream.h"
#include "ops/attention/kernels/shares.h"
#include "ops/split_operand/kernels/write_terms.h"

using namespace tilefuse::kernel;

namespace {

constexpr auto kConstants = constants<WriterConstants>();
constexpr uint32_t kTileBytes = get_tile_size(kOutput);
constexpr uint32_t kSlicePages = kSliceTiles * kConstants.output_terms;

void write_row(const WriterArgs& args, const Step& step) {
    const uint32_t row = step.query_row();
    const auto output = tensor<kOutputSlot>();
    const bool is_wanted = row < args.schedule.query_tiles;
    const uint32_t first_page = args.output.page(step.batch(), step.head(), row);
    if (is_wanted && args.has_bias_columns && step.head() == 0) {
        noc_async_write(get_write_ptr(kBiasColumns), output.get_noc_addr(first_page + args.output.row_stride - 1),
                        kTileBytes);
    }
    for_each_chunk({first_page, args.schedule.head_tiles}, kSliceTiles, [&](Span pages) {
        cb_wait_front(kOutput, kSlicePages);
        if (is_wanted) {
            for (uint32_t tile = 0; tile < pages.count; ++tile) {
                const uint32_t address = get_read_ptr(kOutput) + tile * kConstants.output_terms * kTileBytes;
                write_terms(output, args.terms, pages.first + tile, address, address + kTileBytes, kTileBytes);
            }
            noc_async_writes_flushed();
        }
        cb_pop_front(kOutput, kSlicePages);
    });
}

[[maybe_unused]] void push_combs() {
    constexpr uint32_t kBytes = kTileElements * sizeof(uint16_t);
    constexpr uint16_t kOne = 0x3F80;
    cb_reserve_back(kCombs, 1);
    const uint32_t tile = get_write_ptr(kCombs);
    start_clearing(tile, kBytes);
    noc_async_read_barrier();
    for (uint32_t column = 0; column < kTileSide; ++column) {
        *l1_pointer<uint16_t>(tile + TileLayout<kBytes>::offset_of(column % kGroupSize, column)) = kOne;
    }
    await_stores(tile);
    cb_push_back(kCombs, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<WriterArgs>();
    const auto work = core_args<Work>();
    if constexpr (kConstants.makes_combs) {
        push_combs();
    }
    if (!kConstants.has_mask && args.schedule.tail_keys != 0) {
        make_padding_mask<kMask>(args.schedule.tail_keys);
    }
    MaskStream mask(args.schedule, args.mask, work);
    const auto bring_mask = [&] {
        if (kConstants.has_mask && work.writer_brings_mask()) {
            mask.bring_next();
        }
    };
    bring_mask();
    if (args.has_bias_columns) {
        make_bias_columns(get_write_ptr(kBiasColumns));
    }

    // In the compute kernel's order: a step's exponents, the result of the step before, the scores of the step after.
    Shares shares(args.schedule, work);
    const auto delegate = [&](const Step& step) {
        if (step.exists() && step.delegated_tiles() > 0) {
            shares.send_exponents();
        }
    };
    Step step(args.schedule, work);
    delegate(step);
    bring_mask();
    while (step.exists()) {
        const Step next = step.next();
        bring_mask();
        if (step.delegated_tiles() > 0) {
            shares.receive_powers();
        }
        delegate(next);
        if (step.is_last_chunk()) {
            write_row(args, step);
        }
        step = next;
    }
    mask.finish();
    if (work.is_assistant()) {
        shares.return_all_powers();
    }
    shares.finish();
    noc_async_write_barrier();
}
