// LayerNorm's reader. Streams this core's slice of each of its tile rows, with the padding of the last tile zeroed. It
// has one block of each operand in flight at a time: more only queues up in the NoC. After each row it exchanges both
// rounds of statistics with the partners. At the end it writes its share of the last row's output.
#include <cstdint>

#include "ops/common/kernels/padding.h"
#include "ops/common/kernels/write_block.h"
#include "ops/layernorm/kernels/exchange.h"

using namespace tilefuse::kernel;

namespace {

constexpr auto kConstants = constants<Constants>();
constexpr uint32_t kTileBytes = get_tile_size(kRow);

template <class Accessor>
void start_reading(const Accessor& input, uint32_t first_page, uint32_t tiles, uint32_t address) {
    for (uint32_t tile = 0; tile < tiles; ++tile) {
        noc_async_read(input.get_noc_addr(first_page + tile), address + tile * kTileBytes, kTileBytes);
    }
}

/// `end_address` is just past the slice's last tile.
void clear_padding(const Work& work, uint32_t end_address) {
    if (work.tail_columns != 0) {
        clear_columns<kTileBytes>(end_address - kTileBytes, work.tail_columns);
    }
}

template <class Accessor>
void read_slice(const Accessor& input, const Work& work, uint32_t first_page, uint32_t slice_pages) {
    cb_reserve_back(kRow, slice_pages);
    const uint32_t address = get_write_ptr(kRow);
    for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
        start_reading(input, first_page + first, work.block_tiles(first), address + first * kTileBytes);
        noc_async_read_barrier();
    }
    clear_padding(work, address + work.columns.count * kTileBytes);
    cb_push_back(kRow, slice_pages);
}

template <class Input, class Residual>
void read_addends(const Input& input, const Residual& residual, const Work& work, uint32_t first_page) {
    for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
        const uint32_t tiles = work.block_tiles(first);
        cb_reserve_back(kInput, kBlockTiles);
        cb_reserve_back(kResidual, kBlockTiles);
        start_reading(input, first_page + first, tiles, get_write_ptr(kInput));
        start_reading(residual, first_page + first, tiles, get_write_ptr(kResidual));
        noc_async_read_barrier();
        if (first + tiles == work.columns.count) {
            clear_padding(work, get_write_ptr(kInput) + tiles * kTileBytes);
            clear_padding(work, get_write_ptr(kResidual) + tiles * kTileBytes);
        }
        cb_push_back(kInput, kBlockTiles);
        cb_push_back(kResidual, kBlockTiles);
    }
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const Work work = work_of(args, get_absolute_logical_x(), get_absolute_logical_y());
    if (work.rows.count == 0) {
        return;
    }
    const auto input = tensor<kInputSlot>();
    Exchange sums(args, work, kSums, kSumsArrived, kSumTiles);
    Exchange moments(args, work, kMoments, kMomentsArrived, kMomentTiles);
    for (uint32_t row = work.rows.first; row < work.rows.end(); ++row) {
        const uint32_t first_page = row * args.row_tiles + work.columns.first;
        if constexpr (kConstants.has_residual) {
            read_addends(input, tensor<kResidualSlot>(), work, first_page);
        } else {
            read_slice(input, work, first_page, args.slice_pages);
        }
        if (args.partners > 1) {
            sums.run();
            moments.run();
        }
    }

    const auto norm = tensor<kNormSlot>();
    const uint32_t last_row = work.rows.end() - 1;
    const uint32_t first_page = last_row * args.row_tiles + work.columns.first;
    for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
        if (work.reader_writes(last_row, first)) {
            write_block<kReadersNorm, kBlockTiles>(norm, {first_page + first, work.block_tiles(first)});
        }
    }
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
