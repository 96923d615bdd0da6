// What is worked out once for each operand of a tile product: its slices as floats, and its exponents as codes.
#if defined(TILEFUSE_SIMD_MATMUL_OPERAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#undef TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#else
#define TILEFUSE_SIMD_MATMUL_OPERAND_INL_H
#endif

#include <cstring>

#include "emulator/arithmetic/float_environment.h"
#include "emulator/arithmetic/simd/matmul_codes-inl.h"
#include "emulator/arithmetic/simd/matmul_narrow-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilefuse::arithmetic::simd::HWY_NAMESPACE {

// Words of `MatmulOperand::prepared`. The slices are row-major, and NaN for a value that is too large for the floats.
inline constexpr size_t kHighSlices = 0;
inline constexpr size_t kLowSlices = kHighSlices + kTileElements;
/// One word for two elements: on the left they are a row apart, on the right a vector.
inline constexpr size_t kCodes = kLowSlices + kTileElements;
/// The smallest biased exponent other than 0.
inline constexpr size_t kSmallestExponent = kCodes + kTileElements / kQuadSide;
/// Left only: one bit for each row that equals the row above it.
inline constexpr size_t kRepeatedRows = kSmallestExponent + 1;
/// Right only: whether its columns are alike after the first.
inline constexpr size_t kIsNarrow = kRepeatedRows + 1;
static_assert(kIsNarrow < MatmulOperand::kPreparedWords);

/// Reads a tile of bf16 or fp32 elements where it lies.
template <class Element>
class SourceRows {
public:
    explicit SourceRows(const PackedTile& source)
        : bytes_(source.bytes),
          row_stride_bytes_(source.options.row_stride_bytes),
          next_row_(l1_offset(1, 0, sizeof(Element), row_stride_bytes_)),
          right_face_(l1_offset(0, kFaceSide, sizeof(Element), row_stride_bytes_)),
          kept_(precision_mask(source.options.precision) & precision_mask(Precision::Tf32)) {}

    const std::byte* row(uint32_t index) const {
        return bytes_ + l1_offset(index, 0, sizeof(Element), row_stride_bytes_);
    }

    /// The vector that lies `element` places along an even row and the one after it.
    HWY_INLINE Ints vector(const std::byte* even_row, size_t element) const {
        const Ints elements =
            load_elements<Element>(even_row + element / kTileSide * next_row_ + offset_of(element % kTileSide));
        return sizeof(Element) == sizeof(uint16_t) ? hn::ShiftLeft<kBf16Shift>(elements) : elements & ints(kept_);
    }

    /// One bit for each row that equals the row above it.
    HWY_INLINE uint32_t repeated_rows() const {
        const auto alike = [](const std::byte* first, const std::byte* second, size_t count) {
            return std::memcmp(first, second, count * sizeof(Element)) == 0;
        };
        uint32_t repeated = 0;
        const std::byte* above = bytes_;
        for (uint32_t index = 1; index < kTileSide; ++index) {
            const std::byte* own = index == kFaceSide ? row(index) : above + next_row_;
            if (HWY_UNLIKELY(alike(own, above, 2)) && alike(own, above, kFaceSide) &&
                alike(own + right_face_, above + right_face_, kFaceSide)) {
                repeated |= 1U << index;
            }
            above = own;
        }
        return repeated;
    }

    /// False for most tiles whose columns are not alike after the first.
    bool may_be_narrow() const {
        return std::memcmp(bytes_ + offset_of(1), bytes_ + offset_of(2), 4 * sizeof(Element)) == 0;
    }

private:
    size_t offset_of(size_t column) const {
        return column / kFaceSide * right_face_ + column % kFaceSide * sizeof(Element);
    }

    const std::byte* bytes_;
    size_t row_stride_bytes_;
    size_t next_row_;
    size_t right_face_;
    uint32_t kept_;
};

inline HWY_NOINLINE void mark_large_values(MatmulOperand& operand) {
    const Tile values = unpacked(operand.source);
    for (size_t index = 0; index < kTileElements; index += kLanes) {
        const IntMask is_large = exponents_of(load(&values.bits[index])) > ints(kLargestExponent);
        for (uint32_t* slices : {&operand.prepared[kHighSlices + index], &operand.prepared[kLowSlices + index]}) {
            store(hn::IfThenElse(is_large, ints(kQuietNan), load(slices)), slices);
        }
    }
}

template <Side kSide, bool kNeedsLow, class Element>
HWY_NOINLINE void prepare_from(const PackedTile& tile, MatmulOperand& operand) {
    constexpr bool kIsLeft = kSide == Side::Left;
    constexpr size_t kApart = kIsLeft ? kTileSide : kLanes;
    const SourceRows<Element> source(tile);
    uint32_t* HWY_RESTRICT prepared = operand.prepared.data();
    const auto keep = [&](Floats slices, size_t word)
                          HWY_ATTR { store(as_ints(kIsLeft ? slices * floats(kNudgeAway) : slices), prepared + word); };
    Codes largest = codes(0);
    Codes below_smallest = codes(UINT8_MAX - 1);  // Less one, a zero is the largest of all.
    for (uint32_t row = 0; row < kTileSide; row += kQuadSide) {
        const std::byte* rows = source.row(row);
        const size_t top = size_t{row} * kTileSide;
        HWY_UNROLL(8)
        for (size_t word = 0; word < kTileSide; word += kLanes) {
            const size_t first = kIsLeft ? word : kQuadSide * word;
            const std::array bits = {source.vector(rows, first), source.vector(rows, first + kApart)};
            const Codes exponents = exponents_in_quad<kSide>(bits[0], bits[1]);
            largest = hn::Max(largest, exponents);
            below_smallest = hn::Min(below_smallest, exponents - codes(1));
            store(as_ints(kIsLeft ? exponents : hn::SaturatedSub(codes(kCodeBase), exponents)),
                  prepared + kCodes + top / kQuadSide + word);
            HWY_UNROLL(2)
            for (size_t which = 0; which < kQuadSide; ++which) {
                const Slices slices = kIsLeft ? slice_src_b(bits[which]) : slice_src_a(bits[which]);
                keep(slices.high, kHighSlices + top + first + which * kApart);
                if constexpr (kNeedsLow) {
                    keep(slices.low, kLowSlices + top + first + which * kApart);
                }
            }
        }
    }
    // A lane's first and last byte are its two elements.
    const Ints smallest = hn::Min(as_ints(below_smallest) & ints(UINT8_MAX),
                                  hn::BitCast(kInts, hn::ShiftRight<24>(hn::BitCast(kUnsigned, below_smallest))));
    prepared[kSmallestExponent] = hn::GetLane(hn::MinOfLanes(kInts, smallest)) + 1;
    if (HWY_UNLIKELY(!hn::AllTrue(kInts, is_zero(as_ints(hn::SaturatedSub(largest, codes(kLargestExponent))))))) {
        mark_large_values(operand);
    }
    if constexpr (kIsLeft) {
        prepared[kRepeatedRows] = source.repeated_rows();
    } else {
        prepared[kIsNarrow] = source.may_be_narrow() && columns_are_alike(unpacked(tile), 1) ? 1 : 0;
    }
}

template <Side kSide, bool kNeedsLow>
void prepare(MatmulOperand& operand) {
    const DefaultFloatEnvironment environment;
    const PackedTile& source = operand.source;
    if (source.options.format == DataFormat::Float16_b) {
        prepare_from<kSide, kNeedsLow, uint16_t>(source, operand);
    } else if (source.options.format == DataFormat::Float32) {
        prepare_from<kSide, kNeedsLow, uint32_t>(source, operand);
    } else {
        prepare_from<kSide, kNeedsLow, uint32_t>(as_packed(unpacked(source)), operand);
    }
}

inline void prepare_left(MatmulOperand& left, MathFidelity fidelity) {
    (fidelity >= MathFidelity::HiFi3 ? prepare<Side::Left, true> : prepare<Side::Left, false>)(left);
}

inline void prepare_right(MatmulOperand& right, MathFidelity fidelity) {
    (fidelity >= MathFidelity::HiFi2 ? prepare<Side::Right, true> : prepare<Side::Right, false>)(right);
}

/// Whether the code 0 may stand for a product that is tiny, and not only for zero.
inline bool products_may_vanish(const MatmulOperand& left, const MatmulOperand& right) {
    return left.prepared[kSmallestExponent] + right.prepared[kSmallestExponent] <= kCodeBase;
}

}  // namespace tilefuse::arithmetic::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
