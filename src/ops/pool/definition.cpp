// Maximum and average pooling.
#include <algorithm>

#include "ops/pool/plan.h"

namespace tilefuse::ops {
namespace {

using contract::pool::Reduction;
using contract::windows::Axis;

Windows pool_windows(const Use& use) {
    const std::vector<std::uint32_t> kernel = use.counts("kernel_size", 2);
    return windows_of(use, kernel, use.has("stride") ? use.counts("stride", 2) : kernel, use.counts("dilation", 2),
                      borders_of(use), use.flag("ceil_mode"));
}

std::vector<Shape> pooled_shape(const Use& use) {
    const Windows windows = pool_windows(use);
    return {output_shape(windows, use.shape(0)[1])};
}

std::vector<Operand> lower_maximum(Lowering& lowering, Operands x, const Use& use) {
    return {add_pooling(lowering, *x[0],
                        {"max_pool2d", Reduction::Maximum, pool_windows(use), {}, use.find<Formula>("epilogue")})};
}

/// For each position of the output, the taps that count towards its average.
std::vector<std::uint32_t> tap_counts(const Axis& axis, std::uint32_t padding_after, bool counts_padding) {
    const std::int64_t first = counts_padding ? -std::int64_t{axis.padding} : 0;
    const std::int64_t end = std::int64_t{axis.input} + (counts_padding ? padding_after : 0);
    std::vector<std::uint32_t> counts;
    for (std::uint32_t at = 0; at < axis.output; ++at) {
        const auto taps_before = [&](std::int64_t limit) {
            const std::int64_t distance = std::max<std::int64_t>(limit - axis.position(at, 0), 0);
            return std::min<std::int64_t>(ceil_div<std::int64_t>(distance, axis.dilation), axis.kernel);
        };
        counts.push_back(static_cast<std::uint32_t>(std::max<std::int64_t>(taps_before(end) - taps_before(first), 1)));
    }
    return counts;
}

std::vector<Operand> lower_average(Lowering& lowering, Operands x, const Use& use) {
    Pooling pooling{"avg_pool2d", Reduction::Sum, pool_windows(use)};
    const contract::windows::Geometry geometry = pooling.windows.geometry;
    const bool counts_padding = use.flag("count_include_pad");
    const std::vector<std::uint32_t> down = tap_counts(geometry.down, borders_of(use)[0][1], counts_padding);
    const std::vector<std::uint32_t> across = tap_counts(geometry.across, borders_of(use)[1][1], counts_padding);
    if (std::ranges::min(down) * std::ranges::min(across) == geometry.taps()) {
        pooling.epilogue = term(Function::MultiplyScalar, {operand(0)}, 1.0 / geometry.taps());
    } else {
        pooling.reduction = Reduction::ScaledSum;
        pooling.factors = Array({geometry.pixels(), 1}, [=] {
            Array::Values factors(geometry.pixels());
            for (std::size_t pixel = 0; pixel < factors.size(); ++pixel) {
                const std::uint32_t count = down[pixel / across.size() % down.size()] * across[pixel % across.size()];
                factors[pixel] = 1.0F / static_cast<float>(count);
            }
            return factors;
        });
    }
    return {add_pooling(lowering, *x[0], pooling)};
}

}  // namespace

std::vector<Definition> define_pool() {
    const Parameter kernel_size{"kernel_size", Kind::Integers};
    const Parameter stride{"stride", Kind::Integers, kOptional};
    const Parameter padding{"padding", Kind::Integers, 0};
    const Parameter ceil_mode{"ceil_mode", Kind::Flag, false};
    const Options ragged{{"kernel_size", 3}, {"stride", 2}, {"padding", 1}};
    Options uneven = ragged;
    uneven["count_include_pad"] = false;
    return {
        {{"max_pool2d",
          "The maximum of each window of `[N, C, H, W]`. `padding` may also be top, left, bottom and right.",
          {{"input"},
           kernel_size,
           stride,
           padding,
           {"dilation", Kind::Integers, 1},
           ceil_mode,
           {"epilogue", Kind::Formula, kOptional, Access::GraphOnly}},
          {{"bf16", {{2, 40, 9, 11}}, ragged}}},
         pooled_shape,
         lower_maximum,
         {},
         Typing::Counts},
        {{"avg_pool2d",
          "The mean of each window of `[N, C, H, W]`. `padding` may also be top, left, bottom and right.",
          {{"input"},
           kernel_size,
           stride,
           padding,
           ceil_mode,
           {"count_include_pad", Kind::Flag, true},
           {"dilation", Kind::Integers, 1, Access::Keyword}},
          {{"bf16", {{1, 40, 9, 11}}, ragged, 8e-3},
           {"fp32-uneven", {{1, 40, 9, 11}}, uneven, 2e-7, DataFormat::Float32}}},
         pooled_shape,
         lower_average},
    };
}

}  // namespace tilefuse::ops
