// Attention's reader. For each step it brings this core's queries and mask and, in a pass's first round, a chunk of K
// and of V, which the group's sender reads and multicasts. All padding that could reach a result is zeroed here.
#include <cstdint>

#include "ops/attention/kernels/mask_stream.h"

using namespace tilefuse::kernel;

namespace {

constexpr auto kConstants = constants<ReaderConstants>();
constexpr uint32_t kTileBytes = get_tile_size(kQuery);

/// Some tile rows of one head, and their place in L1.
struct Block {
    uint32_t first_page;
    uint32_t page_row_stride;
    uint32_t rows;
    uint32_t tail_rows;  ///< of data in the last tile row, or 0 to leave it as it is
    uint32_t address;
    uint32_t row_stride;  ///< in tiles
    uint32_t column_stride;

    uint32_t address_of(uint32_t row, uint32_t column) const {
        return address + (row * row_stride + column * column_stride) * kTileBytes;
    }
};

template <class Accessor>
void read_block(const Accessor& source, const Block& block, const ReaderArgs& args) {
    const uint32_t columns = args.schedule.head_tiles;
    uint32_t in_flight = 0;
    for (uint32_t row = 0; row < block.rows; ++row) {
        for (uint32_t column = 0; column < columns; ++column) {
            noc_async_read(source.get_noc_addr(block.first_page + row * block.page_row_stride + column),
                           block.address_of(row, column), kTileBytes);
        }
        in_flight += columns;
        if (in_flight >= args.reads_in_flight || row + 1 == block.rows) {
            noc_async_read_barrier();
            in_flight = 0;
        }
    }
    if (args.tail_columns != 0) {
        for (uint32_t row = 0; row < block.rows; ++row) {
            clear_columns<kTileBytes>(block.address_of(row, columns - 1), args.tail_columns);
        }
    }
    if (block.tail_rows != 0) {
        for (uint32_t column = 0; column < columns; ++column) {
            start_clearing_rows<kTileBytes>(block.address_of(block.rows - 1, column), block.tail_rows);
        }
        noc_async_read_barrier();
    }
}

void bring_query(const ReaderArgs& args, const Step& step, uint32_t row) {
    cb_reserve_back(kQuery, args.schedule.head_tiles);
    Block block{};
    block.first_page = args.query.page(step.batch(), step.head(), row);
    block.rows = 1;
    block.address = get_write_ptr(kQuery);
    block.column_stride = 1;
    read_block(tensor<kQuerySlot>(), block, args);
    cb_push_back(kQuery, args.schedule.head_tiles);
}

template <uint32_t Slot, uint32_t Buffer>
void bring_chunk(const ReaderArgs& args, const Step& step, const HeadLayout& layout, Broadcast& group) {
    const Schedule& schedule = args.schedule;
    cb_reserve_back(Buffer, schedule.chunk_pages());
    Block block{};
    block.first_page = layout.page(step.batch(), step.head(), step.keys().first);
    block.page_row_stride = layout.row_stride;
    block.rows = step.keys().count;
    block.tail_rows = step.tail_keys();
    block.address = get_write_ptr(Buffer);
    block.row_stride = Buffer == kKeys ? 1 : schedule.head_tiles;
    block.column_stride = Buffer == kKeys ? block.rows : 1;
    group.share(kChunkRequested, block.address, block.rows * schedule.head_tiles * kTileBytes,
                [&] { read_block(tensor<Slot>(), block, args); });
    cb_push_back(Buffer, schedule.chunk_pages());
}

}  // namespace

void kernel_main() {
    const auto args = common_args<ReaderArgs>();
    const auto work = core_args<Work>();
    Broadcast group(work.group.cores, work.group.sender_x, work.group.sender_y, kChunkDelivered);
    MaskStream mask(args.schedule, args.mask, work);
    const auto bring_for_scores = [&](const Step& step) {
        bring_query(args, step, step.row_to_read(work));
        if (step.is_first_round()) {
            bring_chunk<kKeySlot, kKeys>(args, step, args.key, group);
        }
        if (kConstants.has_mask && !work.writer_brings_mask()) {
            mask.bring_next();
        }
    };

    // In the compute kernel's order: a step's scores come before the values of the step before.
    Step step(args.schedule, work);
    bring_for_scores(step);
    while (step.exists()) {
        const Step next = step.next();
        if (next.exists()) {
            bring_for_scores(next);
        }
        if (step.is_first_round()) {
            bring_chunk<kValueSlot, kValues>(args, step, args.value, group);
        }
        step = next;
    }
    group.finish();
}
