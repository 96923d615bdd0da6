// Runs the fused residual add + LayerNorm on the emulated board, and compares it with the formula.
#include <tilefuse/core/error.h>
#include <tilefuse/core/host_tensor.h>
#include <tilefuse/emulator/emulator.h>
#include <tilefuse/ops/layernorm.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

namespace {

constexpr std::uint32_t kRows = 100;
constexpr std::uint32_t kWidth = 384;
constexpr float kEpsilon = 1e-6F;

std::vector<float> wave(float frequency) {
    std::vector<float> values(kRows * kWidth);
    std::ranges::generate(values, [frequency, step = 0.0F]() mutable { return std::sin(frequency * step++); });
    return values;
}

/// The largest distance of `norm` from the LayerNorm of x + residual.
double largest_error(std::span<const float> x, std::span<const float> residual, std::span<const float> norm) {
    double largest = 0;
    std::vector<double> sum(kWidth);
    for (std::size_t first = 0; first < x.size(); first += kWidth) {
        std::ranges::transform(x.subspan(first, kWidth), residual.subspan(first, kWidth), sum.begin(), std::plus());
        const double mean = std::reduce(sum.begin(), sum.end()) / kWidth;
        const double variance = std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0) / kWidth - mean * mean;
        for (std::size_t column = 0; column < kWidth; ++column) {
            const double error = std::abs(norm[first + column] - (sum[column] - mean) / std::sqrt(variance + kEpsilon));
            largest = std::isnan(error) ? error : std::max(largest, error);
        }
    }
    return largest;
}

}  // namespace

int main() try {
    const auto device = tilefuse::emulator::Emulator::create();
    const auto upload = [&](std::uint32_t rows, const std::vector<float>& values) {
        return tilefuse::upload<float>(*device, {{rows, kWidth}, tilefuse::DataFormat::Float32}, values);
    };

    const std::vector<float> x = wave(0.37F);
    const std::vector<float> residual = wave(0.011F);
    const tilefuse::Tensor weight = upload(1, std::vector(kWidth, 1.0F));
    const tilefuse::Tensor bias = upload(1, std::vector(kWidth, 0.0F));
    const auto [sum, norm] =
        tilefuse::ops::add_layernorm(upload(kRows, x), upload(kRows, residual), weight, bias, {.eps = kEpsilon});

    std::printf("largest error: %.1e\n", largest_error(x, residual, tilefuse::download<float>(norm)));
} catch (const tilefuse::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
