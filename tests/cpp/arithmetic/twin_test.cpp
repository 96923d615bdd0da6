// Seeded property tests that hold every SIMD target to the scalar twin, under unusual floating-point modes too.
// `--gtest_shuffle --gtest_repeat=N` draws other cases.
#include <cfenv>
#include <memory>
#include <vector>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "arithmetic/tiles.h"

namespace tilefuse::arithmetic {
namespace {

/// While it lives, the thread rounds towards zero and, on x86, flushes denormals.
class UnusualFloatModes {
public:
    UnusualFloatModes() {
        std::fegetenv(&saved_);
        std::fesetround(FE_TOWARDZERO);
#ifdef __x86_64__
        _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    }
    ~UnusualFloatModes() {
        EXPECT_EQ(std::fegetround(), FE_TOWARDZERO);
        std::fesetenv(&saved_);
    }
    UnusualFloatModes(const UnusualFloatModes&) = delete;
    UnusualFloatModes& operator=(const UnusualFloatModes&) = delete;

private:
    std::fenv_t saved_{};
};

/// For each of `count` seeds, `draw(source)` gives a function from a target to a tile, on which all must agree.
template <class Draw>
void expect_agreement(uint32_t count, const Draw& draw) {
    const uint32_t first = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * count : 0;
    const std::vector<const Target*> targets = host_targets();
    for (uint32_t seed = first; seed < first + count; ++seed) {
        TileSource source(seed);
        const auto run = draw(source);
        const Tile expected = run(*targets.back());
        const auto modes = seed % 2 == 0 ? std::make_unique<UnusualFloatModes>() : nullptr;
        for (const Target* target : targets) {
            ASSERT_TRUE(same_bits(run(*target), expected)) << target->name << ", seed " << seed;
        }
    }
}

Precision source_precision(TileSource& source) { return source.one_of({Precision::Bf16, Precision::Tf32}); }

MatrixOptions matrix_options(TileSource& source) {
    return {kFidelities[source.below(kFidelities.size())], kWidths[source.below(kWidths.size())]};
}

Broadcast broadcast_kind(TileSource& source) {
    return source.one_of({Broadcast::None, Broadcast::Row, Broadcast::Column, Broadcast::Scalar});
}

DataFormat any_format(TileSource& source) {
    return source.one_of({DataFormat::Float32, DataFormat::Float16_b, DataFormat::Bfp8_b, DataFormat::Bfp4_b,
                          DataFormat::Int32, DataFormat::UInt32, DataFormat::UInt16, DataFormat::UInt8});
}

/// Faces, or rows as far apart as fit in the bytes of a `Tile`.
size_t row_stride(TileSource& source, DataFormat format) {
    return is_block_format(format) || source.one_in(2) ? 0 : kTileSide * sizeof(uint32_t);
}

auto product_of(const Tile& left, const Tile& right, MatrixOptions options, const Tile& before) {
    return [=](const Target& target) {
        Tile dest = before;
        multiply_tiles(target, left, right, options, dest);
        return dest;
    };
}

TEST(Twin, Matmul) {
    expect_agreement(1000, [](TileSource& source) {
        const MatrixOptions options = matrix_options(source);
        const int left_exponent = source.typical_exponent();
        const int right_exponent = source.typical_exponent();
        const Tile left = source.floats(source_precision(source), left_exponent);
        const Tile right = source.floats(source_precision(source), right_exponent);
        return product_of(left, right, options,
                          source.dest(options.dest, left_exponent + right_exponent - kExponentBias));
    });
}

// DEST as a real product leaves it has few low bits, which is what lets the SIMD code skip its roundings.
TEST(Twin, ChainOfMatmuls) {
    constexpr size_t kLength = 4;
    expect_agreement(200, [](TileSource& source) {
        const MatrixOptions options = {source.one_of({MathFidelity::LoFi, MathFidelity::HiFi2}), DestWidth::k32Bit};
        const uint32_t drift = options.fidelity == MathFidelity::LoFi ? 14 : 8;
        std::array<Tile, 2 * kLength> operands;
        for (Tile& tile : operands) {
            tile = source.activations(source_precision(source), drift);
        }
        return [=](const Target& target) {
            Tile dest{};
            for (size_t step = 0; step < kLength; ++step) {
                multiply_tiles(target, operands[2 * step], operands[2 * step + 1], options, dest);
            }
            return dest;
        };
    });
}

// Products of one sign, exponent and nearly full mantissa give the largest sums that a group can have.
TEST(Twin, MatmulOfFullGroups) {
    expect_agreement(100, [](TileSource& source) {
        const auto nearly_two = [&] {
            return (bits_of(2) - 1 - source.below(kHiddenBit / 8)) & precision_mask(Precision::Tf32);
        };
        Tile left;
        Tile right;
        std::ranges::generate(right.bits, nearly_two);
        uint32_t sign_and_scale = 0;
        for (size_t index = 0; index < kTileElements; ++index) {
            if (index % kGroupSize == 0) {
                sign_and_scale = source.one_of({0U, kSignBit}) + source.one_of({0U, 0U, 6U, 7U, 8U}) * kHiddenBit;
            }
            left.bits[index] = nearly_two() + sign_and_scale;
        }
        const MatrixOptions options = matrix_options(source);
        return product_of(left, right, options, source.dest(options.dest, kExponentBias + 8));
    });
}

// The floats take operands up to 2^33 and products down to 2^-63, and must tell a product below that from zero.
TEST(Twin, MatmulAtTheEndsOfTheFloats) {
    expect_agreement(400, [](TileSource& source) {
        const MatrixOptions options = matrix_options(source);
        const auto about = [&](int power) { return power - 3 + static_cast<int>(source.below(8)); };
        const int left_power = about(source.one_of({33, 33, -32, -96, -123}));
        const int product_power = about(source.one_of({-64, -64, -52, left_power + 33, left_power - 123}));
        Tile left = source.floats(source_precision(source), kExponentBias + left_power);
        Tile right = source.floats(source_precision(source), kExponentBias + product_power - left_power);
        // Whole groups of zeros, and denormals, which read as zeros.
        for (size_t first = 0; first < kTileElements; first += kGroupSize) {
            if (source.one_in(3)) {
                std::fill_n(&left.bits[first], kGroupSize, source.one_of({0U, leading_mask(2) & kMantissaMask}));
            }
        }
        if (source.one_in(2)) {
            std::swap(left, right);
            host_targets().back()->transpose(right, Transpose::Whole, right);
        }
        return product_of(left, right, options, source.dest(options.dest, kExponentBias + product_power));
    });
}

// Products read their operands where they lie, and leave what DEST held alone if it is another tile.
TEST(Twin, MatmulFromL1) {
    expect_agreement(200, [](TileSource& source) {
        const MatrixOptions options = matrix_options(source);
        std::array<Tile, 2> l1{};
        std::array<UnpackOptions, 2> layouts;
        for (size_t side = 0; side < l1.size(); ++side) {
            const auto format = source.one_of({DataFormat::Float32, DataFormat::Float16_b, DataFormat::Bfp8_b});
            layouts[side] = {format, source_precision(source), row_stride(source, format)};
            const PackOptions packing{
                .format = format, .dest = DestWidth::k32Bit, .row_stride_bytes = layouts[side].row_stride_bytes};
            host_targets().back()->pack(source.floats(Precision::Fp32, kExponentBias), packing,
                                        reinterpret_cast<std::byte*>(&l1[side]));
        }
        const Tile held = source.dest(options.dest, kExponentBias);
        return [=](const Target& target) {
            std::array<MatmulOperand, 2> operands;
            for (size_t side = 0; side < l1.size(); ++side) {
                operands[side].source = {reinterpret_cast<const std::byte*>(&l1[side]), layouts[side]};
            }
            target.prepare_left(operands[0], options.fidelity);
            target.prepare_right(operands[1], options.fidelity);
            Tile dest = filled(1);
            target.matmul(operands[0], operands[1], options, held, dest);
            return dest;
        };
    });
}

// As a bias is added: every row has the same sums, and few bits in the right operand leave some phases with zeros.
TEST(Twin, MatmulOfEqualRows) {
    expect_agreement(300, [](TileSource& source) {
        const MatrixOptions options = matrix_options(source);
        Tile left = source.one_in(2) ? filled(1) : source.activations(source_precision(source), 12);
        host_targets().back()->broadcast(left, Broadcast::Row, left);
        Tile right = source.one_in(4) ? source.floats(Precision::Tf32) : source.activations(Precision::Tf32, 24);
        const uint32_t kept = source.one_of({~0U, leading_mask(kSrcASliceBits - 1)});
        std::ranges::transform(right.bits, right.bits.begin(), [=](uint32_t bits) { return bits & kept; });
        const int exponent = kExponentBias + static_cast<int>(source.below(24)) - 8;
        return product_of(left, right, options, source.dest(options.dest, exponent));
    });
}

TEST(Twin, NarrowMatmul) {
    expect_agreement(150, [](TileSource& source) {
        const MatrixOptions options = matrix_options(source);
        const auto narrowed = [&](const Tile& whole) {
            Tile tile = whole;
            const bool keeps_first = source.one_in(2);
            for (size_t row = 0; row < kTileSide; ++row) {
                std::fill(&tile.at(row, keeps_first ? 1 : 0), &tile.at(row, kTileSide - 1),
                          tile.at(row, kTileSide - 1));
            }
            tile.bits[source.below(kTileElements)] ^= source.one_in(4) ? kHiddenBit : 0;
            return tile;
        };
        const Tile left = source.floats(source_precision(source), kExponentBias);
        const Tile right = narrowed(source.floats(source_precision(source), kExponentBias));
        return product_of(left, right, options, narrowed(source.dest(options.dest, kExponentBias)));
    });
}

TEST(Twin, Elementwise) {
    expect_agreement(1500, [](TileSource& source) {
        const ElementwiseOptions options = {
            .operation = source.one_of({Elementwise::Add, Elementwise::Subtract, Elementwise::Multiply}),
            .matrix = matrix_options(source),
            .broadcast = broadcast_kind(source),
            .accumulate = source.one_in(3)};
        const int exponent = source.typical_exponent();
        // Integers that a kernel feeds in by mistake have more bits than a Src register.
        const Tile src_a = source.floats(source.one_in(8) ? Precision::Fp32 : source_precision(source), exponent);
        const Tile src_b = source.floats(source_precision(source), source.one_in(2) ? exponent : kExponentBias);
        const Tile before = source.dest(options.matrix.dest, exponent);
        return [=](const Target& target) {
            Tile dest = before;
            target.elementwise(src_a, src_b, options, dest);
            return dest;
        };
    });
}

TEST(Twin, Reduce) {
    expect_agreement(1000, [](TileSource& source) {
        const ReduceOptions options = {
            .pool = source.one_of({Pool::Sum, Pool::Max}),
            .axis = source.one_of({ReduceAxis::Rows, ReduceAxis::Columns, ReduceAxis::Scalar}),
            .matrix = matrix_options(source),
            .source = source_precision(source),
            .dest_is_clear = source.one_in(2)};
        const int exponent = source.typical_exponent();
        const Tile data = source.floats(options.source, exponent);
        const Tile scaler = source.one_in(2) ? filled(1) : source.floats(options.source);
        const Tile before = options.dest_is_clear ? Tile{} : source.dest(options.matrix.dest, exponent);
        return [=](const Target& target) {
            Tile dest = before;
            target.reduce(data, scaler, options, dest);
            return dest;
        };
    });
}

TEST(Twin, UnpackAndMoves) {
    expect_agreement(400, [](TileSource& source) {
        UnpackOptions options = {any_format(source),
                                 source.one_of({Precision::Bf16, Precision::Tf32, Precision::Fp32})};
        options.row_stride_bytes = row_stride(source, options.format);
        const Tile l1 = source.floats(Precision::Fp32);
        const Transpose turn = source.one_of({Transpose::Faces, Transpose::WithinFaces, Transpose::Whole});
        const Broadcast spread = source.one_in(2) ? Broadcast::None : broadcast_kind(source);
        const bool moves = source.one_in(4);
        return [=](const Target& target) {
            Tile tile;
            target.unpack(reinterpret_cast<const std::byte*>(l1.bits.data()), options, tile);
            target.transpose(tile, turn, tile);
            target.broadcast(tile, spread, tile);
            if (moves) {
                target.move(tile, Precision::Bf16, tile);
            }
            return tile;
        };
    });
}

TEST(Twin, Pack) {
    expect_agreement(1500, [](TileSource& source) {
        PackOptions options = {
            .format = any_format(source),
            .dest = kWidths[source.below(kWidths.size())],
            .bfp8_pack_precise = source.one_in(2),
            .relu = source.one_of({Relu::None, Relu::None, Relu::Zero, Relu::MinThreshold, Relu::MaxThreshold}),
            .edge_mask = source.one_of({EdgeMask::None, EdgeMask::None, EdgeMask::None, EdgeMask::FirstRow,
                                        EdgeMask::FirstColumn, EdgeMask::FirstElement}),
            .accumulate = source.one_in(2)};
        options.accumulate = can_pack(options) && options.accumulate;
        options.row_stride_bytes = row_stride(source, options.format);
        const int exponent = source.typical_exponent();
        const Tile dest = source.floats(Precision::Fp32, exponent);
        const Tile before = source.floats(Precision::Fp32, exponent);
        options.relu_threshold = dest.bits[0] & kMagnitudeMask & precision_mask(Precision::Bf16);
        return [=](const Target& target) {
            Tile l1 = before;
            target.pack(dest, options, reinterpret_cast<std::byte*>(l1.bits.data()));
            return l1;
        };
    });
}

TEST(Twin, Sfpu) {
    expect_agreement(1000, [](TileSource& source) {
        const SfpuOptions options = {.store = source.one_of({SfpuStore::Fp32, SfpuStore::Fp32,
                                                             SfpuStore::TruncateToBf16, SfpuStore::RoundToBf16}),
                                     .faces = source.one_of({kAllFaces, kAllFaces, kTopFaces, kLeftFaces}),
                                     .approximate = source.one_in(2)};
        const auto function = static_cast<SfpuFunction>(source.below(static_cast<uint32_t>(SfpuFunction::Log) + 1));
        const auto operation = static_cast<SfpuBinary>(source.below(static_cast<uint32_t>(SfpuBinary::Min) + 1));
        const std::array operands = {source.floats(Precision::Fp32), source.floats(Precision::Fp32),
                                     source.floats(Precision::Fp32)};
        const uint32_t form = source.below(6);
        return [=](const Target& target) {
            Tile dest = operands[0];
            if (form == 0) {
                target.sfpu_binary(operation, dest, operands[1], options, dest);
            } else if (form == 1) {
                target.sfpu_scalar(operation, dest, float_of(operands[1].bits[0]), options, dest);
            } else if (form == 2) {
                target.sfpu_multiply_add(dest, operands[1], operands[2], options, dest);
            } else {
                target.sfpu_unary(function, dest, options, dest);
            }
            return dest;
        };
    });
}

}  // namespace
}  // namespace tilefuse::arithmetic
