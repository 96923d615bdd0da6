// The order in which `reduce_tile` pools a tile's faces, which is the same on every target.
#pragma once

#include <algorithm>
#include <array>

#include "emulator/arithmetic/float_bits.h"

namespace tilefuse::arithmetic {

/// The first row of a face: what a pooling instruction reads of the scaler, and what it writes.
struct alignas(64) FaceRow {
    std::array<uint32_t, kFaceSide> bits;
};

/// One pooling instruction: folds each column of a face, whose rows are kTileSide apart, into `running`.
using PoolFace = void (*)(const uint32_t* face, const uint32_t* scaler_row, const ReduceOptions& options,
                          FaceRow& running);

class Reduction {
public:
    Reduction(PoolFace pool_face, const Tile& scaler, const ReduceOptions& options)
        : pool_face_(pool_face), scaler_(scaler), options_(options) {}

    void fold_columns(const Tile& data, Tile& dest) const {
        for (const uint32_t left : kFaceStarts) {
            FaceRow running = resume(&dest.at(0, left), 1);
            for (const uint32_t top : kFaceStarts) {
                pool(data, top, left, running);
            }
            std::ranges::copy(running.bits, &dest.at(0, left));
        }
    }

    /// `turned` is the data with each face transposed.
    void fold_rows(const Tile& turned, Tile& dest) const {
        const bool is_max = options_.pool == Pool::Max;
        for (const uint32_t top : kFaceStarts) {
            FaceRow running = resume(&dest.at(top, 0), is_max ? 1 : kTileSide);
            for (const uint32_t left : kFaceStarts) {
                pool(turned, top, left, running);
            }
            for (uint32_t index = 0; index < kFaceSide; ++index) {
                dest.at(top + index, 0) = through_source(running.bits[index]);
                if (is_max) {
                    dest.at(top, index) = dest.at(top + index, 0);
                }
            }
        }
    }

    /// Pools the four faces into one row, and then that row, so the scaler counts twice.
    void fold_all(const Tile& data, Tile& dest) const {
        FaceRow columns = start();
        for (const uint32_t top : kFaceStarts) {
            for (const uint32_t left : kFaceStarts) {
                pool(data, top, left, columns);
            }
        }
        Tile turned{};
        for (uint32_t index = 0; index < kFaceSide; ++index) {
            turned.at(kFaceSide + index, kFaceSide) = through_source(columns.bits[index]);
        }
        FaceRow running = resume(&dest.at(0, 0), 1);
        pool(turned, kFaceSide, kFaceSide, running);
        dest.at(0, 0) = running.bits[0];
    }

private:
    static constexpr std::array<uint32_t, 2> kFaceStarts = {0, kFaceSide};

    void pool(const Tile& data, uint32_t top, uint32_t left, FaceRow& running) const {
        const size_t corner = top * kTileSide + left;
        pool_face_(&data.bits[corner], &scaler_.bits[corner], options_, running);
    }

    /// A maximum reads cleared DEST as all ones, which is below every other value.
    FaceRow start() const {
        FaceRow row{};
        row.bits.fill(options_.pool == Pool::Max ? ~0U : 0U);
        return row;
    }

    FaceRow resume(const uint32_t* first, size_t stride) const {
        FaceRow row = start();
        if (!options_.dest_is_clear) {
            for (size_t index = 0; index < kFaceSide; ++index) {
                row.bits[index] = first[index * stride];
            }
        }
        return row;
    }

    uint32_t through_source(uint32_t bits) const { return bits & precision_mask(options_.source); }

    PoolFace pool_face_;
    const Tile& scaler_;
    ReduceOptions options_;
};

/// `Target::reduce`, from a target's transposition and pooling instruction.
template <auto transpose, PoolFace pool_face>
void reduce_tile(const Tile& data, const Tile& scaler, const ReduceOptions& options, Tile& dest) {
    const Reduction reduction(pool_face, scaler, options);
    if (options.axis == ReduceAxis::Columns) {
        reduction.fold_columns(data, dest);
    } else if (options.axis == ReduceAxis::Scalar) {
        reduction.fold_all(data, dest);
    } else {
        Tile turned;
        transpose(data, Transpose::WithinFaces, turned);
        reduction.fold_rows(turned, dest);
    }
}

}  // namespace tilefuse::arithmetic
