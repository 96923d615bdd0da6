// Attention's reader. For each step it brings this core's queries and mask and, in a pass's first round, a chunk of K
// and of V, which the group's sender reads and multicasts. All padding that could reach a result is zeroed here.
// Then, on an assistant, it takes in the clients' exponents.
#include <cstdint>

#include "ops/attention/kernels/mask_stream.h"
#include "ops/attention/kernels/shares.h"

using namespace tilefuse::kernel;

namespace {

constexpr auto kConstants = constants<ReaderConstants>();
constexpr uint32_t kTileBytes = get_tile_size(kQuery);

/// Tile rows of one head of Q, K or V, from `first_page` on. They land as contract.h says for the buffer.
template <uint32_t Slot, uint32_t Buffer>
struct HeadRows {
    const ReaderArgs& args;
    uint32_t first_page;
    uint32_t row_stride;
    bool needs_ones;  ///< between the slices of V

    void start_reading(Span rows, uint32_t address) const {
        const auto source = tensor<Slot>();
        const uint32_t columns = args.schedule.head_tiles;
        uint32_t page = first_page + rows.first * row_stride;
        uint32_t in_flight = 0;
        for (uint32_t row = 0; row < rows.count; ++row, page += row_stride, in_flight += columns) {
            if (in_flight >= args.schedule.reads_in_flight) {
                noc_async_read_barrier();
                in_flight = 0;
            }
            for_each_tile(row, rows.count, address, [&](uint32_t column, uint32_t tile) {
                noc_async_read(source.get_noc_addr(page + column), tile, kTileBytes);
                if (Buffer == kValues && needs_ones && column % kSliceTiles == 0) {
                    noc_async_read(get_noc_addr(get_write_ptr(kValueOnes)), tile - kTileBytes, kTileBytes);
                }
            });
        }
    }

    /// Zeroes the columns' padding and, unless `tail_rows` is 0, all but that many rows of the last tile row.
    void tidy(Span rows, uint32_t tail_rows, uint32_t address) const {
        for (uint32_t row = 0; args.tail_columns != 0 && row < rows.count; ++row) {
            for_each_tile(row, rows.count, address, [&](uint32_t column, uint32_t tile) {
                if (column + 1 == args.schedule.head_tiles) {
                    clear_columns<kTileBytes>(tile, args.tail_columns);
                }
            });
        }
        if (tail_rows != 0) {
            for_each_tile(rows.count - 1, rows.count, address, [&](uint32_t /*column*/, uint32_t tile) {
                start_clearing_rows<kTileBytes>(tile, tail_rows);
            });
            noc_async_read_barrier();
        }
    }

    /// Calls `visit(column, its address)` along one of the `rows` at `address`.
    template <class Visit>
    void for_each_tile(uint32_t row, uint32_t rows, uint32_t address, const Visit& visit) const {
        const uint32_t columns = args.schedule.head_tiles;
        const uint32_t section = Buffer == kKeys ? row - row % kSectionTiles : row;
        const uint32_t stride = (Buffer == kKeys ? least(kSectionTiles, rows - section) : 1) * kTileBytes;
        address += (section * (Buffer == kValues ? args.schedule.value_pages() : columns) + row - section) * kTileBytes;
        for (uint32_t column = 0; column < columns; ++column, address += stride) {
            if (Buffer == kValues && column % kSliceTiles == 0) {
                address += kTileBytes;
            }
            visit(column, address);
        }
    }
};

template <uint32_t Slot, uint32_t Buffer>
auto start_chunk(const ReaderArgs& args, const Step& step, SharedStream& group, bool needs_ones = false) {
    using Rows = HeadRows<Slot, Buffer>;
    const HeadLayout& layout = Buffer == kKeys ? args.key : args.value;
    const uint32_t key_pages = Buffer == kKeys ? args.schedule.head_tiles : args.schedule.value_pages();
    const Rows rows{args, layout.page(step.batch(), step.head(), step.keys().first), layout.row_stride, needs_ones};
    return Pieces<Buffer, Rows>(args.schedule, step, key_pages, group, rows);
}

/// The keys set out before the queries have landed.
[[gnu::noinline]] void bring_queries_and_keys(const ReaderArgs& args, const Step& step, SharedStream& group) {
    const HeadRows<kQuerySlot, kQuery> queries{args, args.query.page(step.batch(), step.head(), 0),
                                               args.query.row_stride, false};
    const Span row{step.row_to_read(), 1};
    const auto push_queries = [&] {
        noc_async_read_barrier_with_trid(kQueryTransaction);
        queries.tidy(row, /*tail_rows=*/0, get_write_ptr(kQuery));
        cb_push_back(kQuery, args.schedule.head_tiles);
    };
    cb_reserve_back(kQuery, args.schedule.head_tiles);
    noc_async_read_set_trid(kQueryTransaction);
    queries.start_reading(row, get_write_ptr(kQuery));
    noc_async_read_set_trid(0);
    if (step.is_first_round()) {
        auto keys = start_chunk<kKeySlot, kKeys>(args, step, group);
        push_queries();
        keys.push_all();
    } else {
        push_queries();
    }
}

/// The buffer holds two chunks. The ones of the first two stay in place for all later chunks. Only a head's last
/// chunk is short, so if that is the second, it is every second.
void bring_values(const ReaderArgs& args, const Step& step, SharedStream& group, uint32_t earlier_chunks) {
    if (earlier_chunks == 0 && group.is_sender) {
        fill_with_ones<kTileBytes>(get_write_ptr(kValueOnes));
    }
    start_chunk<kValueSlot, kValues>(args, step, group, /*needs_ones=*/earlier_chunks < 2).push_all();
}

}  // namespace

void kernel_main() {
    const auto args = common_args<ReaderArgs>();
    const auto work = core_args<Work>();
    SharedStream group(work.group, kChunkRequested, kChunkDelivered);
    MaskStream mask(args.schedule, args.mask, work);
    const auto bring_for_scores = [&](const Step& step) {
        bring_queries_and_keys(args, step, group);
        if (kConstants.has_mask && !work.writer_brings_mask()) {
            mask.bring_next();
        }
    };

    // In the compute kernel's order: a step's scores come before the values of the step before.
    Step step(args.schedule, work);
    uint32_t value_chunks = 0;
    if (step.exists()) {
        bring_for_scores(step);
    }
    while (step.exists()) {
        const Step next = step.next();
        if (next.exists()) {
            bring_for_scores(next);
        }
        if (step.is_first_round()) {
            bring_values(args, step, group, value_chunks++);
        }
        step = next;
    }
    group.finish();
    if (work.is_assistant()) {
        Shares(args.schedule, work).receive_all_exponents();
    }
}
