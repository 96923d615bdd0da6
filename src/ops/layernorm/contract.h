// What the LayerNorm planner and its kernels agree on.
//
// The cores form `partners` bands of one size, one above another. Band p takes the p-th slice of the columns, so its
// cores share one copy of the weight and the bias. The cores at one place in each band are partners: they take the same
// tile rows, and add up their partial statistics in two rounds:
//
//   1. the sums of z, which give a shift near the mean;
//   2. the sums of d = z - shift and of d^2, which give the rest of the mean, and the variance.
//
// A large mean thus costs no precision.
#pragma once

#include <cstdint>

#include "ops/common/contract.h"

namespace tilefuse::contract::layernorm {

enum Slot : std::uint32_t { kInputSlot, kResidualSlot, kWeightSlot, kBiasSlot, kSumSlot, kNormSlot };

enum Buffer : std::uint32_t {
    kInput,       ///< x in blocks, if there is a residual
    kResidual,    ///< in blocks
    kRow,         ///< z, a slice at a time: from the compute kernel if there is a residual, else from the reader
    kSum,         ///< z again, in blocks, for the writer
    kWeight,      ///< the slice; only the first row of each tile is there
    kBias,        ///< likewise
    kKeep,        ///< ones in the last tile's columns of data and zeros in its padding, if it has any
    kZeros,       ///< for bf16
    kShift,       ///< in the format of z, so that it is subtracted exactly
    kCentred,     ///< d, a slice at a time
    kFactors,     ///< for each row, a and b such that a d + b has mean 0 and variance 1
    kNormalised,  ///< a d + b, a slice at a time, for bf16 with a weight
    kPartials,    ///< this core's statistics, for the reader to send
    kSums,        ///< round 1: a tile from each partner
    kMoments,     ///< round 2: two tiles from each partner
    kNorm,        ///< y in blocks, for the writer
    kReadersNorm  ///< y in blocks, for the reader
};

enum Semaphore : std::uint32_t { kParametersDelivered, kSumsArrived, kMomentsArrived };

/// Tiles of a block, which fills DEST. A slice's last block may hold fewer, but takes as many pages.
constexpr std::uint32_t kBlockTiles = 4;
constexpr std::uint32_t kSumTiles = 1;
constexpr std::uint32_t kMomentTiles = 2;

struct Constants {
    std::uint32_t has_residual;
    std::uint32_t is_affine;  ///< whether there are a weight and a bias
    std::uint32_t is_fp32;
};

struct Args {
    std::uint32_t tile_rows;
    std::uint32_t row_tiles;
    std::uint32_t tail_columns;  ///< of data in a row's last tile, or 0 if it is full
    std::uint32_t partners;
    std::uint32_t band_width;
    std::uint32_t band_height;
    std::uint32_t slice_pages;            ///< that a slice takes in a buffer: the tiles of the longest
    std::uint32_t batch_tiles;            ///< of each operand that are read to one barrier: whole blocks
    std::uint32_t writer_reads_residual;  ///< only if a core has one row, and the buffers hold all of it
    /// Once the reader has nothing left to read, it writes one block in so many. A power of two.
    std::uint32_t reader_period;
    std::uint32_t inverse_width_bits;
    std::uint32_t eps_bits;
};

/// One core's part.
struct Work {
    std::uint32_t band;
    Span rows;
    Span columns;
    std::uint32_t tail_columns;  ///< of data in the slice's last tile, or 0 if it is full
    std::uint32_t reader_period;

    constexpr bool reader_writes(std::uint32_t row, std::uint32_t first_tile) const {
        return row + 1 == rows.end() && ((first_tile / kBlockTiles + 1) & (reader_period - 1)) == 0;
    }
    constexpr std::uint32_t block_tiles(std::uint32_t first_tile) const {
        return least(kBlockTiles, columns.count - first_tile);
    }
};

constexpr Work work_of(const Args& args, std::uint32_t x, std::uint32_t y) {
    const std::uint32_t band = y / args.band_height;
    const std::uint32_t place = (y - band * args.band_height) * args.band_width + x;
    return {band, share_of(args.tile_rows, args.band_width * args.band_height, place),
            share_of(args.row_tiles, args.partners, band), band + 1 == args.partners ? args.tail_columns : 0,
            args.reader_period};
}

}  // namespace tilefuse::contract::layernorm
