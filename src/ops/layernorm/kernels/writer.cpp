// LayerNorm's writer. It may start by reading the residual. It brings any weight and bias: the last core of a band
// reads them and multicasts them. Then, for each tile row, it writes the sum and the norm.
#include <cstdint>

#include "ops/device/multicast.h"
#include "ops/device/write_block.h"
#include "ops/layernorm/kernels/slices.h"

using namespace tilefuse::kernel;

namespace {

constexpr auto kConstants = constants<Constants>();

/// One read covers a tile's first row, which lies at the start of its first two faces.
template <uint32_t Slot, uint32_t Buffer>
void start_reading_first_rows(Span columns) {
    constexpr uint32_t kBytes = get_tile_size(Buffer);
    constexpr uint32_t kFirstRowEnd = TileLayout<kBytes>::offset_of(1, kFaceSide);
    const auto parameter = tensor<Slot>();
    const uint32_t address = get_write_ptr(Buffer);
    for (uint32_t tile = 0; tile < columns.count; ++tile) {
        noc_async_read(parameter.get_noc_addr(columns.first + tile), address + tile * kBytes, kFirstRowEnd);
    }
}

void bring_parameters(const Args& args, const Work& work) {
    // The bands lie one above another, and NoC 1 enters each at its last core.
    const tilefuse::contract::Rectangle cores{0, work.band * args.band_height, args.band_width, args.band_height};
    Multicast band(cores, kParametersDelivered, kParametersDelivered);
    cb_reserve_back(kWeight, work.columns.count);
    cb_reserve_back(kBias, work.columns.count);
    if (is_this_core(cores.width - 1, cores.y + cores.height - 1)) {
        start_reading_first_rows<kWeightSlot, kWeight>(work.columns);
        start_reading_first_rows<kBiasSlot, kBias>(work.columns);
        noc_async_read_barrier();
        if (band.has_receivers()) {
            band.send({{get_write_ptr(kWeight), work.columns.count * get_tile_size(kWeight)},
                       {get_write_ptr(kBias), work.columns.count * get_tile_size(kBias)}});
        }
    } else {
        band.receive();
    }
    cb_push_back(kWeight, work.columns.count);
    cb_push_back(kBias, work.columns.count);
}

void make_keep_tile(uint32_t tail_columns) {
    constexpr uint32_t kBytes = get_tile_size(kKeep);
    cb_reserve_back(kKeep, 1);
    fill_with_ones<kBytes>(get_write_ptr(kKeep));
    clear_columns<kBytes>(get_write_ptr(kKeep), tail_columns);
    cb_push_back(kKeep, 1);
}

}  // namespace

void kernel_main() {
    const auto args = common_args<Args>();
    const Work work = work_of(args, get_absolute_logical_x(), get_absolute_logical_y());
    if (kConstants.has_residual && args.writer_reads_residual && work.rows.count > 0) {
        read_addends<ResidualAddend>(args, work, work.rows.first * args.row_tiles + work.columns.first);
    }
    if constexpr (kConstants.is_affine) {
        bring_parameters(args, work);
    }
    if (work.tail_columns != 0) {
        make_keep_tile(work.tail_columns);
    }

    const auto norm = tensor<kNormSlot>();
    for (uint32_t row = work.rows.first; row < work.rows.end(); ++row) {
        const uint32_t first_page = row * args.row_tiles + work.columns.first;
        if constexpr (kConstants.has_residual) {
            const auto sum = tensor<kSumSlot>();
            for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
                write_block<kSum, kBlockTiles>(sum, {first_page + first, work.block_tiles(first)});
            }
        }
        for (uint32_t first = 0; first < work.columns.count; first += kBlockTiles) {
            if (!work.reader_writes(row, first)) {
                write_block<kNorm, kBlockTiles>(norm, {first_page + first, work.block_tiles(first)});
            }
        }
    }
    noc_async_write_barrier();
}
