// The unpacker and the moves between registers.
#if defined(TILEFUSE_SIMD_UNPACKER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_UNPACKER_INL_H
#undef TILEFUSE_SIMD_UNPACKER_INL_H
#else
#define TILEFUSE_SIMD_UNPACKER_INL_H
#endif

#include <algorithm>

#include "emulator/arithmetic/l1_layout.h"
#include "emulator/arithmetic/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

/// Loads elements of an unsigned type from any address, and widens them to lanes.
template <class Element>
HWY_INLINE Ints load_elements(const std::byte* first) {
    constexpr hn::Rebind<Element, decltype(kInts)> kElements;
    constexpr hn::Repartition<uint8_t, decltype(kElements)> kBytes;
    const auto elements = hn::BitCast(kElements, hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(first)));
    if constexpr (sizeof(Element) == sizeof(uint32_t)) {
        return hn::BitCast(kInts, elements);
    } else {
        return hn::PromoteTo(kInts, elements);
    }
}

/// Calls `visit(index in a Tile, byte offset in L1)` for the first element of each vector.
template <class Visit>
HWY_INLINE void for_each_vector_in_l1(size_t element_size, size_t row_stride_bytes, const Visit& visit) {
    const size_t next_row = l1_offset(1, 0, element_size, row_stride_bytes);
    const size_t right_face = l1_offset(0, kFaceSide, element_size, row_stride_bytes);
    for (uint32_t top = 0; top < kTileSide; top += kFaceSide) {
        size_t first = l1_offset(top, 0, element_size, row_stride_bytes);
        HWY_UNROLL(2)
        for (size_t row = top; row < top + kFaceSide; ++row, first += next_row) {
            HWY_UNROLL(8)
            for (size_t column = 0; column < kTileSide; column += kLanes) {
                visit(row * kTileSide + column,
                      first + column / kFaceSide * right_face + column % kFaceSide * element_size);
            }
        }
    }
}

/// Reads elements, moves them `Shift` places up and keeps the bits of `mask`.
template <class Element, int Shift = 0>
HWY_INLINE void unpack_plain(const std::byte* l1, size_t row_stride_bytes, uint32_t mask, Tile& out) {
    for_each_vector_in_l1(sizeof(Element), row_stride_bytes, [&](size_t index, size_t offset) HWY_ATTR {
        store(hn::ShiftLeft<Shift>(load_elements<Element>(l1 + offset)) & ints(mask), &out.bits[index]);
    });
}

inline void unpack_bfp8(const std::byte* l1, Tile& out) {
    for (uint32_t row = 0; row < kTileSide; ++row) {
        HWY_UNROLL(8)
        for (uint32_t column = 0; column < kTileSide; column += kLanes) {
            const int shared_exponent = std::to_integer<int>(l1[shared_exponent_offset(row, column)]);
            const Ints elements = load_elements<uint8_t>(l1 + kTileExponentBytes + tile_element_index(row, column));
            const Ints magnitudes = elements & ints(kBlockMagnitudeMask);
            const Ints shifted = hn::ShiftLeft<24>(elements);
            const Ints scaled = as_ints(hn::ConvertTo(kFloats, magnitudes)) +
                                ints(in_exponent_field(shared_exponent - kExponentBias - kBlockFractionBits));
            const Ints zero_or_infinity = exponent_field(hn::BroadcastSignBit(shifted));
            store(sign_of(shifted) | hn::IfThenElse(is_zero(magnitudes), zero_or_infinity, magnitude_of(scaled)),
                  &out.at(row, column));
        }
    }
}

using Bfp8Tile = std::array<std::byte, tile_bytes(DataFormat::Bfp8_b)>;

/// A Bfp4_b element is the high half of a Bfp8_b one.
inline void unpack_bfp4(const std::byte* l1, Tile& out) {
    Bfp8Tile wide;
    std::copy_n(l1, kTileExponentBytes, wide.begin());
    for (size_t pair = 0; pair < kTileElements / 2; ++pair) {
        wide[kTileExponentBytes + 2 * pair] = l1[kTileExponentBytes + pair] << 4;
        wide[kTileExponentBytes + 2 * pair + 1] = l1[kTileExponentBytes + pair] >> 4 << 4;
    }
    unpack_bfp8(wide.data(), out);
}

inline void unpack(const std::byte* l1, const UnpackOptions& options, Tile& out) {
    const size_t stride = options.row_stride_bytes;
    switch (options.format) {
        case DataFormat::Float16_b:
            return unpack_plain<uint16_t, kBf16Shift>(l1, stride, ~0U, out);
        case DataFormat::Float32:
            return unpack_plain<uint32_t>(l1, stride, precision_mask(options.precision), out);
        case DataFormat::Bfp8_b:
            return unpack_bfp8(l1, out);
        case DataFormat::Bfp4_b:
            return unpack_bfp4(l1, out);
        case DataFormat::Int32:
        case DataFormat::UInt32:
            return unpack_plain<uint32_t>(l1, stride, ~0U, out);
        case DataFormat::UInt16:
            return unpack_plain<uint16_t>(l1, stride, ~0U, out);
        case DataFormat::UInt8:
            return unpack_plain<uint8_t>(l1, stride, ~0U, out);
    }
}

inline Tile unpacked(const PackedTile& source) {
    Tile tile;
    unpack(source.bytes, source.options, tile);
    return tile;
}

/// Copies a block of 4x4 elements between tiles, transposed or not.
HWY_INLINE void copy_block(const uint32_t* from, bool transposed, uint32_t* to) {
    constexpr hn::Full128<uint32_t> kRow;
    constexpr hn::Full128<uint64_t> kPairs;
    constexpr size_t kStride = kTileSide;
    auto row0 = hn::Load(kRow, from);
    auto row1 = hn::Load(kRow, from + kStride);
    auto row2 = hn::Load(kRow, from + 2 * kStride);
    auto row3 = hn::Load(kRow, from + 3 * kStride);
    if (transposed) {
        const auto top_left = hn::BitCast(kPairs, hn::InterleaveLower(kRow, row0, row1));
        const auto top_right = hn::BitCast(kPairs, hn::InterleaveUpper(kRow, row0, row1));
        const auto bottom_left = hn::BitCast(kPairs, hn::InterleaveLower(kRow, row2, row3));
        const auto bottom_right = hn::BitCast(kPairs, hn::InterleaveUpper(kRow, row2, row3));
        row0 = hn::BitCast(kRow, hn::InterleaveLower(kPairs, top_left, bottom_left));
        row1 = hn::BitCast(kRow, hn::InterleaveUpper(kPairs, top_left, bottom_left));
        row2 = hn::BitCast(kRow, hn::InterleaveLower(kPairs, top_right, bottom_right));
        row3 = hn::BitCast(kRow, hn::InterleaveUpper(kPairs, top_right, bottom_right));
    }
    hn::Store(row0, kRow, to);
    hn::Store(row1, kRow, to + kStride);
    hn::Store(row2, kRow, to + 2 * kStride);
    hn::Store(row3, kRow, to + 3 * kStride);
}

inline void transpose(const Tile& in, Transpose kind, Tile& out) {
    constexpr uint32_t kBlockSide = 4;
    Tile copy;
    const Tile& source = &in == & out ? copy = in : in;
    const bool within_faces = kind != Transpose::Faces;
    // The bits of a row or column number that change places.
    const uint32_t swapped = (kind != Transpose::WithinFaces ? kFaceSide : 0) | (within_faces ? kFaceSide - 1 : 0);
    for (uint32_t row = 0; row < kTileSide; row += kBlockSide) {
        for (uint32_t column = 0; column < kTileSide; column += kBlockSide) {
            const uint32_t change = (row ^ column) & swapped;
            copy_block(&source.bits[row * kTileSide + column], within_faces, &out.at(row ^ change, column ^ change));
        }
    }
}

inline void broadcast(const Tile& in, Broadcast kind, Tile& out) {
    const bool from_first_row = kind == Broadcast::Row || kind == Broadcast::Scalar;
    const bool from_first_column = kind == Broadcast::Column || kind == Broadcast::Scalar;
    for (size_t row = 0; row < kTileSide; ++row) {
        const uint32_t* source = &in.bits[from_first_row ? 0 : row * kTileSide];
        const Ints first = ints(*source);
        HWY_UNROLL(8)
        for (size_t column = 0; column < kTileSide; column += kLanes) {
            store(from_first_column ? first : load(source + column), &out.at(row, column));
        }
    }
}

inline void move(const Tile& in, Precision precision, Tile& out) {
    const Ints kept = ints(precision_mask(precision));
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        store(flush_to_positive_zero(load(&in.bits[index])) & kept, &out.bits[index]);
    }
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
