// Rules that no golden vector covers, on values worked out from the chip's documentation.
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <vector>

#include "arithmetic/tiles.h"
#include "tilefuse/core/error.h"

namespace tilefuse::arithmetic {
namespace {

/// A tile whose element (row, column) is the integer 32 * row + column.
Tile counting() {
    Tile tile;
    std::iota(tile.bits.begin(), tile.bits.end(), 0);
    return tile;
}

class Rules : public OnEveryTarget {
protected:
    /// Packs over what earlier calls left in L1, and reads the result back.
    Tile through_l1(const Tile& dest, const PackOptions& options) {
        target().pack(dest, options, &l1_[1]);
        Tile tile;
        target().unpack(&l1_[1], {options.format, Precision::Fp32, options.row_stride_bytes}, tile);
        return tile;
    }

    float through_l1(float value, const PackOptions& options) {
        return float_of(through_l1(filled(value), options).bits.back());
    }

    /// The 16-bit element that lies `offset` bytes into the tile. The tile itself is at an odd address.
    uint16_t half_word_at(size_t offset) const {
        uint16_t element = 0;
        std::memcpy(&element, &l1_[1 + offset], sizeof(element));
        return element;
    }

private:
    std::vector<std::byte> l1_ = std::vector<std::byte>(2 * sizeof(Tile));
};

TEST_P(Rules, TilesLieAsFacesOrAsRows) {
    constexpr size_t kStride = 3 * kTileSide * sizeof(uint16_t);
    EXPECT_TRUE(same_bits(through_l1(counting(), {.format = DataFormat::UInt16}), counting()));
    EXPECT_EQ(half_word_at(sizeof(uint16_t) * (kFaceElements + kFaceSide + 2)), 32 + 18);
    EXPECT_TRUE(
        same_bits(through_l1(counting(), {.format = DataFormat::UInt16, .row_stride_bytes = kStride}), counting()));
    EXPECT_EQ(half_word_at(17 * kStride + 20 * sizeof(uint16_t)), 17 * 32 + 20);
}

TEST_P(Rules, TranspositionHasTwoHalves) {
    const auto source_of = [](Transpose kind, size_t row, size_t column) {
        Tile tile;
        target().transpose(counting(), kind, tile);
        return std::pair{tile.at(row, column) / kTileSide, tile.at(row, column) % kTileSide};
    };
    EXPECT_THAT(source_of(Transpose::Whole, 1, 18), testing::Pair(18, 1));
    EXPECT_THAT(source_of(Transpose::Faces, 1, 18), testing::Pair(17, 2));
    EXPECT_THAT(source_of(Transpose::WithinFaces, 1, 18), testing::Pair(2, 17));
}

TEST_P(Rules, Bfp4CutsBfp8ToThreeBits) {
    Tile dest = filled(-0.2F);
    dest.at(0, 0) = bits_of(1.97F);
    dest.at(0, 1) = bits_of(-0.7F);
    const Tile packed = through_l1(dest, {.format = DataFormat::Bfp4_b, .dest = DestWidth::k32Bit});
    EXPECT_EQ(float_of(packed.at(0, 0)), 1.75F);
    EXPECT_EQ(float_of(packed.at(0, 1)), -0.5F);
    EXPECT_EQ(packed.at(0, 2), 0);
    EXPECT_EQ(float_of(packed.at(0, 16)), -0.1875F);
}

TEST_P(Rules, PreciseBfp8FromWideDestRoundsOnce) {
    // Beside a 2, this is 32.4 units, but 32.5 once it is rounded to six mantissa bits.
    Tile dest = filled(32.4F / 32);
    dest.at(0, 1) = bits_of(2);
    PackOptions options = {.format = DataFormat::Bfp8_b, .dest = DestWidth::k32Bit};
    EXPECT_EQ(float_of(through_l1(dest, options).at(0, 0)), 33.0F / 32);
    options.bfp8_pack_precise = true;
    EXPECT_EQ(float_of(through_l1(dest, options).at(0, 0)), 1);
}

TEST_P(Rules, ReluModes) {
    const auto relu = [&](Relu mode, float value) {
        return through_l1(value, {.relu = mode, .relu_threshold = bits_of(6)});
    };
    EXPECT_EQ(relu(Relu::Zero, -1), 0);
    EXPECT_EQ(relu(Relu::Zero, 7), 7);
    EXPECT_EQ(relu(Relu::MinThreshold, 6), 0);
    EXPECT_EQ(relu(Relu::MinThreshold, 7), 7);
    EXPECT_EQ(relu(Relu::MaxThreshold, -1), 0);
    EXPECT_EQ(relu(Relu::MaxThreshold, 5), 5);
    EXPECT_EQ(relu(Relu::MaxThreshold, 7), 6);
}

TEST_P(Rules, AccumulationInL1RoundsToEven) {
    through_l1(256, {});
    EXPECT_EQ(through_l1(1, {.accumulate = true}), 256);
    EXPECT_EQ(through_l1(3, {.accumulate = true}), 260);
    through_l1(0x1p24F, {.format = DataFormat::Float32, .dest = DestWidth::k32Bit});
    EXPECT_EQ(through_l1(3, {.format = DataFormat::Float32, .dest = DestWidth::k32Bit, .accumulate = true}),
              0x1p24F + 4);
}

TEST_P(Rules, BytesSaturate) {
    Tile dest = counting();
    dest.at(0, 1) = ~0U;
    const Tile packed = through_l1(dest, {.format = DataFormat::UInt8, .dest = DestWidth::k32Bit});
    EXPECT_EQ(packed.at(0, 1), 0);
    EXPECT_EQ(packed.at(7, 30), 254);
    EXPECT_EQ(packed.at(8, 0), 255);
}

TEST_P(Rules, ReductionToAScalarAppliesTheScalerTwice) {
    Tile data = filled(-3);
    data.at(20, 5) = bits_of(-1);
    const auto reduce = [&](Pool pool) {
        Tile dest{};
        const MatrixOptions matrix = {MathFidelity::HiFi4, DestWidth::k32Bit};
        target().reduce(data, filled(0.5F), {pool, ReduceAxis::Scalar, matrix, Precision::Tf32, true}, dest);
        return float_of(dest.at(0, 0));
    };
    EXPECT_EQ(reduce(Pool::Sum), (-3.0F * kTileElements + 2) / 4);
    EXPECT_EQ(reduce(Pool::Max), -0.25F);
}

TEST_P(Rules, PoisonTimesZeroIsZero) {
    Tile left = filled(1);
    Tile right = filled(2);
    for (size_t index = 0; index < kTileSide; ++index) {
        left.at(index, 3) = 0;
        right.at(3, index) = bits_of(from_bfloat16(kPoison)) + (index << kBf16Shift);
    }
    Tile dest{};
    multiply_tiles(target(), left, right, {}, dest);
    EXPECT_TRUE(same_bits(dest, filled(62)));
}

INSTANTIATE_TEST_SUITE_P(Targets, Rules, testing::ValuesIn(host_targets()), target_name);

TEST(Targets, AreFoundByName) {
    EXPECT_EQ(&find_target(), host_targets().front());
    EXPECT_EQ(find_target("portable").name, "portable");
    EXPECT_EQ(&find_target("scalar"), host_targets().back());
    EXPECT_THAT([] { find_target("mmx"); },
                testing::ThrowsMessage<InvalidInput>(testing::HasSubstr("portable, scalar), got 'mmx'")));
}

TEST(Formats, BlockFormatsHaveNeitherRowsNorAccumulation) {
    EXPECT_TRUE(can_unpack({.format = DataFormat::Bfp8_b}));
    EXPECT_FALSE(can_unpack({.format = DataFormat::Bfp8_b, .row_stride_bytes = kTileSide}));
    EXPECT_TRUE(can_pack({.format = DataFormat::Int32, .accumulate = true}));
    EXPECT_FALSE(can_pack({.format = DataFormat::Bfp4_b, .accumulate = true}));
}

}  // namespace
}  // namespace tilefuse::arithmetic
