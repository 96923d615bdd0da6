// The SFPU routines against float64. An approximate form must be about as wrong as upstream's, and no better.
#include <cmath>
#include <limits>
#include <numbers>

#include "arithmetic/tiles.h"

namespace tilefuse::arithmetic {
namespace {

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

enum class Measure : uint8_t { Relative, Absolute };

struct Domain {
    double first;
    double last;
    bool is_geometric = false;
};

double reference(SfpuFunction function, double x) {
    switch (function) {
        case SfpuFunction::Exp:
            return std::exp(x);
        case SfpuFunction::Reciprocal:
            return 1 / x;
        case SfpuFunction::Rsqrt:
            return 1 / std::sqrt(x);
        case SfpuFunction::Sqrt:
            return std::sqrt(x);
        case SfpuFunction::Gelu:
            return x * std::erfc(-x / std::numbers::sqrt2) / 2;
        case SfpuFunction::GeluTanh:
            return x / (1 + std::exp(-2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
        case SfpuFunction::Tanh:
            return std::tanh(x);
        case SfpuFunction::Sigmoid:
            return 1 / (1 + std::exp(-x));
        case SfpuFunction::Erf:
            return std::erf(x);
        case SfpuFunction::Log:
            return std::log(x);
    }
    return kNan;
}

class Sfpu : public OnEveryTarget {
protected:
    static double worst_error(SfpuFunction function, SfpuOptions options, Domain domain, Measure measure) {
        constexpr size_t kTiles = 16;
        double worst = 0;
        for (size_t tile = 0; tile < kTiles; ++tile) {
            Tile in;
            for (size_t index = 0; index < kTileElements; ++index) {
                const double along = (static_cast<double>(index * kTiles + tile) + 0.5) / (kTiles * kTileElements);
                const double x = domain.is_geometric ? domain.first * std::pow(domain.last / domain.first, along)
                                                     : std::lerp(domain.first, domain.last, along);
                in.bits[index] = bits_of(static_cast<float>(x));
            }
            Tile out;
            target().sfpu_unary(function, in, options, out);
            for (size_t index = 0; index < kTileElements; ++index) {
                const double expected = reference(function, float_of(in.bits[index]));
                const double error = std::abs(float_of(out.bits[index]) - expected) /
                                     (measure == Measure::Relative ? std::abs(expected) : 1);
                worst = std::isnan(error) ? kInf : std::max(worst, error);
            }
        }
        return worst;
    }

    static float unary(SfpuFunction function, float x, SfpuOptions options = {}) {
        Tile tile = filled(x);
        target().sfpu_unary(function, tile, options, tile);
        return float_of(tile.bits.back());
    }

    static float binary(SfpuBinary operation, float left, float right, SfpuStore store = SfpuStore::Fp32) {
        Tile from_tile;
        Tile from_scalar;
        target().sfpu_binary(operation, filled(left), filled(right), {.store = store}, from_tile);
        target().sfpu_scalar(operation, filled(left), right, {.store = store}, from_scalar);
        EXPECT_TRUE(same_bits(from_scalar, from_tile));
        return float_of(from_tile.bits.back());
    }
};

constexpr Domain kAllPositive = {1e-37, 1e37, true};

TEST_P(Sfpu, AccurateFormsAreCloseToFloat64) {
    struct Bound {
        SfpuFunction function;
        Domain domain;
        double relative_error;
    };
    // Far down GELU's tail, the rounding of the exponential's argument is what counts.
    for (const auto& [function, domain, bound] :
         std::initializer_list<Bound>{{SfpuFunction::Exp, {-87.3, 88.72}, 2e-7},
                                      {SfpuFunction::Reciprocal, kAllPositive, 6e-8},
                                      {SfpuFunction::Sqrt, kAllPositive, 6e-8},
                                      {SfpuFunction::Rsqrt, kAllPositive, 1.2e-7},
                                      {SfpuFunction::Log, kAllPositive, 3e-7},
                                      {SfpuFunction::Log, {0.5, 2}, 3e-7},
                                      {SfpuFunction::Tanh, {-12, 12}, 3e-7},
                                      {SfpuFunction::Tanh, kAllPositive, 3e-7},
                                      {SfpuFunction::Erf, {-6, 6}, 3e-7},
                                      {SfpuFunction::Erf, kAllPositive, 3e-7},
                                      {SfpuFunction::Sigmoid, {-87, 100}, 3e-7},
                                      {SfpuFunction::Gelu, {-3, 20}, 1e-6},
                                      {SfpuFunction::Gelu, {-12, -3}, 1e-5},
                                      {SfpuFunction::Gelu, kAllPositive, 1e-6},
                                      {SfpuFunction::GeluTanh, {-3, 20}, 2e-6},
                                      {SfpuFunction::GeluTanh, {-9, -3}, 2e-5}}) {
        EXPECT_LE(worst_error(function, {}, domain, Measure::Relative), bound)
            << "function " << static_cast<int>(function) << " from " << domain.first;
    }
}

TEST_P(Sfpu, ApproximateFormsErrAsUpstreamDoes) {
    struct Upstream {
        SfpuFunction function;
        Domain domain;
        Measure measure;
        double error;
    };
    // The largest errors of the methods that ttnn 0.81.1 uses on Blackhole.
    for (const auto& [function, domain, measure, error] :
         std::initializer_list<Upstream>{{SfpuFunction::Exp, {-80, 80}, Measure::Relative, 0.031},
                                         {SfpuFunction::Reciprocal, kAllPositive, Measure::Relative, 0.0055},
                                         {SfpuFunction::Sqrt, kAllPositive, Measure::Relative, 8.7e-4},
                                         {SfpuFunction::Rsqrt, kAllPositive, Measure::Relative, 8.7e-4},
                                         {SfpuFunction::Erf, {-6, 6}, Measure::Relative, 0.005},
                                         {SfpuFunction::Gelu, {-8, 8}, Measure::Absolute, 0.023},
                                         {SfpuFunction::GeluTanh, {-8, 8}, Measure::Absolute, 2.3e-6},
                                         {SfpuFunction::Tanh, {-8, 8}, Measure::Absolute, 0.0188},
                                         {SfpuFunction::Sigmoid, {-8, 8}, Measure::Absolute, 0.119}}) {
        const double worst = worst_error(function, {.approximate = true}, domain, measure);
        EXPECT_GE(worst, error) << "function " << static_cast<int>(function);
        EXPECT_LE(worst, 1.35 * error) << "function " << static_cast<int>(function);
    }
}

TEST_P(Sfpu, ExpForABf16ResultErrsMoreThanItsRounding) {
    constexpr double kRounding = 0x1p-8;
    constexpr SfpuOptions kNarrow = {.store = SfpuStore::RoundToBf16};
    const double worst = worst_error(SfpuFunction::Exp, kNarrow, {-87, 88.7}, Measure::Relative);
    EXPECT_GT(worst, kRounding + 1e-3);
    EXPECT_LT(worst, kRounding + 1.8e-3);
    EXPECT_EQ(unary(SfpuFunction::Exp, 0, kNarrow), 1);
}

TEST_P(Sfpu, EndsOfTheRangeGiveTheLimits) {
    struct Limit {
        SfpuFunction function;
        float x;
        float y;
    };
    for (const auto& [function, x, y] : std::initializer_list<Limit>{{SfpuFunction::Exp, -kInf, 0},
                                                                     {SfpuFunction::Exp, -1e9F, 0},
                                                                     {SfpuFunction::Exp, -88, 0},
                                                                     {SfpuFunction::Exp, 89, kInf},
                                                                     {SfpuFunction::Exp, kInf, kInf},
                                                                     {SfpuFunction::Reciprocal, -0.0F, -kInf},
                                                                     {SfpuFunction::Reciprocal, 1e-40F, kInf},
                                                                     {SfpuFunction::Reciprocal, 3e38F, 0},
                                                                     {SfpuFunction::Reciprocal, kInf, 0},
                                                                     {SfpuFunction::Sqrt, 0, 0},
                                                                     {SfpuFunction::Sqrt, kInf, kInf},
                                                                     {SfpuFunction::Sqrt, -1, kNan},
                                                                     {SfpuFunction::Rsqrt, 0, kInf},
                                                                     {SfpuFunction::Rsqrt, kInf, 0},
                                                                     {SfpuFunction::Gelu, -kInf, 0},
                                                                     {SfpuFunction::Gelu, 0, 0},
                                                                     {SfpuFunction::Gelu, kInf, kInf},
                                                                     {SfpuFunction::GeluTanh, -kInf, 0},
                                                                     {SfpuFunction::GeluTanh, 1e30F, 1e30F},
                                                                     {SfpuFunction::Tanh, -kInf, -1},
                                                                     {SfpuFunction::Sigmoid, -kInf, 0},
                                                                     {SfpuFunction::Sigmoid, kInf, 1},
                                                                     {SfpuFunction::Log, 0, -kInf},
                                                                     {SfpuFunction::Log, 1, 0},
                                                                     {SfpuFunction::Log, -1, kNan},
                                                                     {SfpuFunction::Log, kInf, kInf}}) {
        for (const bool approximate : {false, true}) {
            EXPECT_EQ(bits_of(unary(function, x, {.approximate = approximate})), bits_of(y))
                << "function " << static_cast<int>(function) << " of " << x << (approximate ? ", approximate" : "");
        }
    }
}

TEST_P(Sfpu, PoisonStaysNan) {
    for (int function = 0; function <= static_cast<int>(SfpuFunction::Log); ++function) {
        for (const bool approximate : {false, true}) {
            const SfpuOptions options = {.store = SfpuStore::RoundToBf16, .approximate = approximate};
            EXPECT_EQ(bits_of(unary(static_cast<SfpuFunction>(function), from_bfloat16(kPoison), options)), kQuietNan)
                << "function " << function;
        }
    }
}

TEST_P(Sfpu, BinaryOperationsKeepFp32AndFlushDenormals) {
    EXPECT_EQ(binary(SfpuBinary::Add, 1, 0x1p-23F), 1 + 0x1p-23F);
    EXPECT_EQ(binary(SfpuBinary::Subtract, 5, 3), 2);
    EXPECT_EQ(binary(SfpuBinary::ReverseSubtract, 5, 3), -2);
    EXPECT_EQ(binary(SfpuBinary::Max, -5, -3), -3);
    EXPECT_EQ(binary(SfpuBinary::Min, -5, 3), -5);
    EXPECT_EQ(binary(SfpuBinary::Multiply, 0x1p-100F, 0x1p-30F), 0);
    EXPECT_EQ(binary(SfpuBinary::Multiply, 0x1p-130F, 0x1p100F), 0);
}

TEST_P(Sfpu, MultiplyAddRoundsOnce) {
    Tile out;
    target().sfpu_multiply_add(filled(1 + 0x1p-20F), filled(1 - 0x1p-20F), filled(-1), {}, out);
    EXPECT_TRUE(same_bits(out, filled(-0x1p-40F)));
}

TEST_P(Sfpu, StoreTruncatesOrRoundsToEven) {
    EXPECT_EQ(binary(SfpuBinary::Add, 1, 0x1.Fp-8F, SfpuStore::TruncateToBf16), 1);
    EXPECT_EQ(binary(SfpuBinary::Add, 1, 0x1p-8F, SfpuStore::RoundToBf16), 1);
    EXPECT_EQ(binary(SfpuBinary::Add, 1, 0x3p-8F, SfpuStore::RoundToBf16), 1 + 0x1p-6F);
}

TEST_P(Sfpu, WritesOnlyTheNamedFaces) {
    Tile dest = filled(1);
    target().sfpu_store(filled(2), {.faces = kTopFaces}, dest);
    target().sfpu_scalar(SfpuBinary::Add, dest, 10, {.faces = kLeftFaces}, dest);
    EXPECT_EQ(float_of(dest.at(15, 15)), 12);
    EXPECT_EQ(float_of(dest.at(15, 16)), 2);
    EXPECT_EQ(float_of(dest.at(16, 15)), 11);
    EXPECT_EQ(float_of(dest.at(16, 16)), 1);
}

INSTANTIATE_TEST_SUITE_P(Targets, Sfpu, testing::ValuesIn(host_targets()), target_name);

}  // namespace
}  // namespace tilefuse::arithmetic
