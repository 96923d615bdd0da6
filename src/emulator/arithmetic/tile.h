// The values that the tile arithmetic works on, and the options of each operation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilefuse/core/format.h"

namespace tilefuse::arithmetic {

/// A tile in SrcA, SrcB or DEST, row-major over the whole 32x32 (no faces). A float is its fp32 bit pattern, so bf16
/// and TF32 have zeros in their low bits; an integer is its raw bits, zero-extended. A cleared DEST tile is all zeros.
struct alignas(64) Tile {
    std::array<uint32_t, kTileElements> bits;

    uint32_t& at(size_t row, size_t column) { return bits[row * kTileSide + column]; }
    uint32_t at(size_t row, size_t column) const { return bits[row * kTileSide + column]; }
    bool operator==(const Tile&) const = default;
};

/// How many mantissa bits of a float survive a move. The others are cut off, not rounded.
enum class Precision : uint8_t { Bf16, Tf32, Fp32 };

/// k16Bit holds bf16, and k32Bit is `fp32_dest_acc_en`. Only the scalar twin has kFp16, with 10 bits of mantissa and 5
/// of exponent; a Tile holds such a value as the fp32 that equals it.
enum class DestWidth : uint8_t { k16Bit, k32Bit, kFp16 };

/// The part of a tile that stands for the whole: row 0, column 0 or element (0, 0).
enum class Broadcast : uint8_t { None, Row, Column, Scalar };

struct UnpackOptions {
    DataFormat format = DataFormat::Float16_b;
    /// What Float32 data keeps: Tf32 into a Src register with a 32-bit DEST, Bf16 with a 16-bit one, and Fp32 when
    /// unpacked straight to DEST. Other formats lose nothing.
    Precision precision = Precision::Bf16;
    /// Zero for a tile stored as four faces. Otherwise the data is row-major, rows this far apart (tilize).
    size_t row_stride_bytes = 0;
};

/// Which of the two halves of a transposition happen. `Whole` is both.
enum class Transpose : uint8_t { Faces, WithinFaces, Whole };

/// Upstream's ReluType: max(x, 0); zero unless x > threshold; x clamped to [0, threshold].
enum class Relu : uint8_t { None, Zero, MinThreshold, MaxThreshold };

/// What the packer keeps of a tile. It writes zeros for the rest.
enum class EdgeMask : uint8_t { None, FirstRow, FirstColumn, FirstElement };

struct PackOptions {
    DataFormat format = DataFormat::Float16_b;
    DestWidth dest = DestWidth::k16Bit;
    bool bfp8_pack_precise = false;
    Relu relu = Relu::None;
    uint32_t relu_threshold = 0;  ///< fp32 bits of a bf16 value that is not negative.
    EdgeMask edge_mask = EdgeMask::None;
    bool accumulate = false;  ///< Add to what L1 holds (`pack_reconfig_l1_acc`).
    /// Zero to store four faces. Otherwise rows are stored whole, this far apart (untilize).
    size_t row_stride_bytes = 0;
};

struct MatrixOptions {
    MathFidelity fidelity = MathFidelity::HiFi4;
    DestWidth dest = DestWidth::k16Bit;
};

enum class Elementwise : uint8_t { Add, Subtract, Multiply };

struct ElementwiseOptions {
    Elementwise operation = Elementwise::Add;
    MatrixOptions matrix;
    Broadcast broadcast = Broadcast::None;  ///< Applies to SrcB.
    /// Whether a sum or difference is added to DEST or replaces it. The chip always adds a product to DEST; pass
    /// false where DEST is known to be clear, which saves reading it.
    bool accumulate = false;
};

enum class Pool : uint8_t { Sum, Max };

/// `Rows` leaves one value a row in column 0, `Columns` one a column in row 0, `Scalar` one in element (0, 0). A
/// maximum by rows also keeps its running result in the first row of the left faces, and reads it from there.
enum class ReduceAxis : uint8_t { Rows, Columns, Scalar };

struct ReduceOptions {
    Pool pool = Pool::Sum;
    ReduceAxis axis = ReduceAxis::Rows;
    MatrixOptions matrix;
    /// The format of the Src registers, to which partial results are cut when they pass through one.
    Precision source = Precision::Bf16;
    /// Nothing has written the DEST tile since it was cleared: a maximum then starts from minus infinity, not zero.
    bool dest_is_clear = false;
};

/// A tile of floats as the unpacker finds it.
struct PackedTile {
    const std::byte* bytes = nullptr;
    UnpackOptions options;
};

/// Refers to a tile that is unpacked already.
inline PackedTile as_packed(const Tile& tile) {
    return {reinterpret_cast<const std::byte*>(tile.bits.data()),
            {DataFormat::Float32, Precision::Tf32, kTileSide * sizeof(uint32_t)}};
}

/// One side of a tile product. Set its source, prepare it once, then use it in any number of products.
struct MatmulOperand {
    static constexpr size_t kPreparedWords = size_t{5} * kTileElements / 2 + kFaceSide;

    /// Its bytes must stay as they are until the last product.
    PackedTile source;
    /// A hint: the host's address of a tile like the source that may come next, or 0. It need not exist. A product
    /// brings it into the cache meanwhile.
    uintptr_t next = 0;
    /// Derived from the source, in a layout that is private to the target that prepared it.
    alignas(64) std::array<uint32_t, kPreparedWords> prepared;
};

enum class SfpuFunction : uint8_t { Exp, Reciprocal, Rsqrt, Sqrt, Gelu, GeluTanh, Tanh, Sigmoid, Erf, Log };

enum class SfpuBinary : uint8_t { Add, Subtract, ReverseSubtract, Multiply, Max, Min };

/// How the SFPU writes an fp32 result to DEST. Denormals become zero in every case.
enum class SfpuStore : uint8_t { Fp32, TruncateToBf16, RoundToBf16 /* to nearest, ties to even */ };

/// One bit a face: top left, top right, bottom left, bottom right.
inline constexpr uint8_t kAllFaces = 0b1111;
inline constexpr uint8_t kTopFaces = 0b0011;
inline constexpr uint8_t kLeftFaces = 0b0101;

struct SfpuOptions {
    SfpuStore store = SfpuStore::Fp32;
    uint8_t faces = kAllFaces;  ///< The faces that are written (upstream's VectorMode).
    bool approximate = false;   ///< The cheap form of a function, about as inexact as upstream's.
};

}  // namespace tilefuse::arithmetic
