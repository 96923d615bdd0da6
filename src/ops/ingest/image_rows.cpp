#include "ops/ingest/image_rows.h"

#include <algorithm>
#include <cmath>

namespace tilefuse::ops {
namespace {

namespace ingest = contract::ingest;

/// These keep every value within the normal range of bf16.
constexpr double kMostMean = 1e6;
constexpr double kLeastDeviation = 1e-9;
constexpr double kMostDeviation = 1e9;

bool is_mean(double mean) { return std::abs(mean) <= kMostMean; }
bool is_deviation(double deviation) { return deviation >= kLeastDeviation && deviation <= kMostDeviation; }

ingest::Ramp ramp_of(const Checks& check, double mean, double deviation) {
    check.that(is_mean(mean), "a mean must lie within {:g} of 0, but is {}", kMostMean, mean);
    check.that(is_deviation(deviation), "a standard deviation must be from {:g} to {:g}, but is {}", kLeastDeviation,
               kMostDeviation, deviation);
    constexpr int kTopBit = 61;
    const int exponent = std::ilogb((std::abs(mean) + ingest::kLevels) / deviation) - kTopBit;
    const std::int64_t step = std::llround(std::ldexp(1 / deviation, -exponent));
    // In whole steps first, so that a level equal to the mean gives exactly 0.
    const std::int64_t whole = std::llround(mean);
    const std::int64_t start =
        -whole * step - std::llround((mean - static_cast<double>(whole)) * static_cast<double>(step));
    const auto low = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
    return {low(start), low(start >> 32), low(step), low(step >> 32), exponent};
}

}  // namespace

std::uint32_t checked_image_width(const Checks& check, const TensorSpec& rows) {
    check.layout("the image", rows, Layout::RowMajor);
    check.format("the image", rows, {DataFormat::UInt8});
    check.that(rows.element_count() > 0 && rows.columns() % kRgbChannels == 0,
               "the image must have rows of 3 bytes a pixel, but its shape is {}", rows.shape);
    check.that(rows.page_grid()[1] == 1, "each row of the image must be one page, but it is {}", rows);
    return rows.columns() / kRgbChannels;
}

bool is_possible(const Normalisation& normalisation) {
    return std::ranges::all_of(normalisation.mean, is_mean) &&
           std::ranges::all_of(normalisation.deviation, is_deviation);
}

ingest::Ramps ramps_of(const Checks& check, const Normalisation& normalisation) {
    const auto& [mean, deviation] = normalisation;
    const auto is_flat = [](const auto& values) { return values[0] == values[1] && values[0] == values[2]; };
    return {ramp_of(check, mean[0], deviation[0]), ramp_of(check, mean[1], deviation[1]),
            ramp_of(check, mean[2], deviation[2]), is_flat(mean) && is_flat(deviation) ? 1U : 0U};
}

Options options_of(const Normalisation& normalisation, const std::optional<MemoryConfig>& memory) {
    const auto& [mean, deviation] = normalisation;
    return {{"mean", std::vector(mean.begin(), mean.end())},
            {"std", std::vector(deviation.begin(), deviation.end())},
            {"memory_config", memory}};
}

Normalisation normalisation_of(const Use& use) {
    const auto channels = [&](std::string_view name) {
        const std::vector<double>& values = use.numbers(name);
        use.check().that(values.size() == 1 || values.size() == kRgbChannels, "{} must have 1 or 3 values, but has {}",
                         name, values.size());
        return std::array{values.front(), values[values.size() / 2], values.back()};
    };
    return {channels("mean"), channels("std")};
}

}  // namespace tilefuse::ops
