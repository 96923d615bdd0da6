// Turns a weight and its bias into the terms that the matrix unit multiplies.
#include <algorithm>
#include <cmath>
#include <mutex>

#include "ops/common/checks.h"
#include "ops/linear/balance.h"
#include "ops/linear/scheme.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/ops/linear.h"

namespace tilefuse::ops {
namespace {

using Features = PreparedWeight::Features;
using Parts = std::vector<Features>;

/// The matrix unit rounds products in groups of this many along K, at the largest exponent among them.
constexpr std::uint32_t kProductGroup = 8;
/// The bits of a weight that its first phase multiplies.
constexpr int kFirstPhaseBits = 5;

/// A row-major matrix, or some of its rows.
struct Rows {
    std::span<float> values;
    std::size_t columns;

    std::span<float> operator[](std::size_t row) const { return values.subspan(row * columns, columns); }
    Rows from(std::size_t row, std::size_t count) const {
        return {values.subspan(row * columns, count * columns), columns};
    }
};

/// The step of the grid on which values up to `largest` have kFirstPhaseBits bits.
float grid_step(float largest) {
    const int exponent = std::max(std::ilogb(largest), std::numeric_limits<float>::min_exponent + kFirstPhaseBits);
    return std::ldexp(1.0F, exponent + 1 - kFirstPhaseBits);
}

/// Leaves the nearest point of a grid in `value`, and returns the rest.
float keep_on_grid(float& value, float step) {
    constexpr float kLargest = (1 << kFirstPhaseBits) - 1;
    const float kept = std::clamp(std::rint(value / step), -kLargest, kLargest) * step;
    return std::exchange(value, kept) - kept;
}

/// Leaves each value's bf16 in `term`, and puts the rest in `next`, if there is one.
void split_bf16(std::span<float> term, std::span<float> next) {
    for (std::size_t index = 0; index < next.size(); ++index) {
        const float kept = from_bfloat16(to_bfloat16(term[index]));
        next[index] = std::exchange(term[index], kept) - kept;
    }
}

/// The same with a 5-bit grid for each group of products, which makes them and their sum exact.
void split_blocks(Rows term, Rows next) {
    std::vector<float> steps(term.columns);
    for (std::size_t top = 0; top < term.values.size() / term.columns; top += kProductGroup) {
        std::ranges::fill(steps, 0.0F);
        for (std::size_t row = top; row < top + kProductGroup; ++row) {
            std::ranges::transform(term[row], steps, steps.begin(),
                                   [](float value, float largest) { return std::max(std::abs(value), largest); });
        }
        std::ranges::transform(steps, steps.begin(), grid_step);
        for (std::size_t row = top; row < top + kProductGroup; ++row) {
            for (std::size_t column = 0; column < term.columns; ++column) {
                const float rest = keep_on_grid(term[row][column], steps[column]);
                if (!next.values.empty()) {
                    next[row][column] = rest;
                }
            }
        }
    }
}

/// Spreads the bias in a tile row's first row over the first rows of its groups: within one group, the matrix unit
/// would round the later terms away. HiLo has three bf16 terms, and the others four that any fidelity takes whole.
void split_bias(Rows tile_row, Precision precision) {
    if (precision == Precision::HiLo) {
        split_bf16(tile_row[0], tile_row[kProductGroup]);
        split_bf16(tile_row[kProductGroup], tile_row[2 * kProductGroup]);
        return;
    }
    const std::size_t sharing = is_block_format(scheme_of(precision).weight_format) ? kFaceSide : 1;
    for (std::size_t row = 0; row < kTileSide; row += kProductGroup) {
        for (std::size_t first = 0; first < tile_row.columns; first += sharing) {
            const std::span<float> values = tile_row[row].subspan(first, std::min(sharing, tile_row.columns - first));
            const float step =
                grid_step(std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); })));
            for (std::size_t index = 0; index < values.size(); ++index) {
                const float rest = keep_on_grid(values[index], step);
                if (row + kProductGroup < kTileSide) {
                    tile_row[row + kProductGroup][first + index] = rest;
                }
            }
        }
    }
}

std::uint32_t padded_features(const Parts& parts) {
    std::uint32_t count = 0;
    for (const Features& part : parts) {
        count += round_up(part.count, kTileSide);
    }
    return count;
}

/// Calls `visit(features, row)` for each tile's worth of features, with the row of a term at which it starts.
template <class Visit>
void for_each_tile_of_features(const Parts& parts, const Visit& visit) {
    std::uint32_t row = 0;
    for (const Features& part : parts) {
        for (std::uint32_t done = 0; done < part.count; done += kTileSide, row += kTileSide) {
            visit(Features{part.first + done, std::min(kTileSide, part.count - done)}, row);
        }
    }
}

/// Joins the parts between which there would be no padding.
Parts joined(const Parts& parts) {
    Parts result;
    for (const Features& part : parts) {
        if (!result.empty() && result.back().count % kTileSide == 0 &&
            result.back().first + result.back().count == part.first) {
            result.back().count += part.count;
        } else {
            result.push_back(part);
        }
    }
    return result;
}

Tensor upload_terms(Backend& backend, const HostWeight& weight, const Parts& parts, Precision precision,
                    const MemoryConfig& memory) {
    const Scheme scheme = scheme_of(precision);
    const std::size_t k = padded_features(parts);
    TensorSpec spec = weight_spec(precision, padded_features(parts), weight.out_features, !weight.bias.empty());
    spec.memory = memory;
    spec.validate(backend.board());
    std::vector<float> values(spec.element_count());
    const Rows rows{values, weight.out_features};

    for_each_tile_of_features(parts, [&](Features features, std::uint32_t row) {
        for (std::size_t output = 0; output < weight.out_features; ++output) {
            for (std::uint32_t index = 0; index < features.count; ++index) {
                rows[row + index][output] = weight.values[output * weight.in_features + features.first + index];
            }
        }
    });
    for (std::uint32_t term = 0; scheme.is_split() && term < scheme.weight_terms; ++term) {
        const Rows next = rows.from((term + 1) * k, term + 1 < scheme.weight_terms ? k : 0);
        if (precision == Precision::Block) {
            split_blocks(rows.from(term * k, k), next);
        } else {
            split_bf16(rows.from(term * k, k).values, next.values);
        }
    }
    if (!weight.bias.empty()) {
        const Rows bias = rows.from(scheme.weight_terms * k, kTileSide);
        std::ranges::copy(weight.bias, bias[0].begin());
        split_bias(bias, precision);
    }
    return upload<float>(backend, spec, values, 0.0F);
}

void check_finite(const Checks& check, std::string_view name, std::span<const float> values) {
    // Beyond this, the nearest bf16 is infinite.
    constexpr float kLargest = 3.38e38F;
    const auto found = std::ranges::find_if(values, [](float value) { return !(std::abs(value) < kLargest); });
    if (found != values.end()) {
        check.fail("{} must be finite, but element {} is {}", name, found - values.begin(), *found);
    }
}

void check_features(Features part, std::size_t features) {
    Checks("linear").that(std::uint64_t{part.first} + part.count <= features,
                          "the weight has {} input features, but a part asks for {} from {}", features, part.count,
                          part.first);
}

}  // namespace

struct PreparedWeight::State {
    Precision precision;
    std::uint32_t in_features;
    std::uint32_t out_features;
    bool has_bias;
    std::mutex mutex;
    std::vector<std::pair<Parts, Tensor>> layouts;  // the first was made from the caller's values
    std::optional<PreparedWeight> balanced;
    std::vector<float> scales;
    std::vector<std::pair<Features, Tensor>> scale_rows;
};

PreparedWeight::PreparedWeight(Backend& backend, const HostWeight& weight, const WeightOptions& options) {
    const Checks check("prepare_weight");
    const Shape shape{weight.out_features, weight.in_features};
    check.that(std::ranges::min(shape) >= 1 && std::ranges::max(shape) <= kMaxFeatures,
               "the weight must have 1 to {} rows and columns, but its shape is {}", kMaxFeatures, shape);
    check.that(weight.values.size() == std::size_t{weight.out_features} * weight.in_features,
               "a weight of shape {} cannot have {} values", shape, weight.values.size());
    check.that(weight.bias.empty() || weight.bias.size() == weight.out_features,
               "the bias must have a value for each of the weight's {} rows, but has {}", weight.out_features,
               weight.bias.size());
    check_finite(check, "the weight", weight.values);
    check_finite(check, "the bias", weight.bias);

    Parts parts;
    std::uint64_t width = 0;
    for (const std::uint32_t count : options.part_widths.empty() ? Shape{weight.in_features} : options.part_widths) {
        parts.push_back({static_cast<std::uint32_t>(width), count});
        width += count;
    }
    check.that(width == weight.in_features, "the part widths must add up to the weight's {} columns, but are {}",
               weight.in_features, options.part_widths);
    parts = joined(parts);

    const auto state_of = [&](const HostWeight& own, const MemoryConfig& memory) {
        auto state = std::make_shared<State>();
        state->precision = options.precision;
        state->in_features = own.in_features;
        state->out_features = own.out_features;
        state->has_bias = !own.bias.empty();
        state->layouts.emplace_back(parts, upload_terms(backend, own, parts, options.precision, memory));
        return state;
    };
    const WeightView view{weight.values, shape};
    const Array::Values scales = options.precision == Precision::Block ? balancing_scales(view) : Array::Values();
    // Beside its twin, the weight as it came serves only operands that are split already.
    state_ = state_of(weight, scales.empty() ? options.memory : kDram);
    if (!scales.empty()) {
        const Array::Values divided = divided_by(view, scales);
        state_->scales = scales;
        state_->balanced =
            PreparedWeight(state_of({divided, weight.out_features, weight.in_features, weight.bias}, options.memory));
    }
}

Precision PreparedWeight::precision() const { return state_->precision; }
std::uint32_t PreparedWeight::in_features() const { return state_->in_features; }
std::uint32_t PreparedWeight::out_features() const { return state_->out_features; }
bool PreparedWeight::has_bias() const { return state_->has_bias; }

const PreparedWeight* PreparedWeight::balanced() const { return state_->balanced ? &*state_->balanced : nullptr; }

Tensor PreparedWeight::scales_for(Features part) const {
    check_features(part, state_->scales.size());
    const std::scoped_lock lock(state_->mutex);
    for (const auto& [features, row] : state_->scale_rows) {
        if (features == part) {
            return row;
        }
    }
    const Tensor row = upload<float>(state_->layouts.front().second.backend(), {{1, part.count}, DataFormat::Float16_b},
                                     std::span(state_->scales).subspan(part.first, part.count), 0.0F);
    return state_->scale_rows.emplace_back(part, row).second;
}

Tensor PreparedWeight::tiles_for(const std::vector<Features>& parts) const {
    for (const Features& part : parts) {
        check_features(part, in_features());
    }
    const Parts wanted = joined(parts);
    const std::scoped_lock lock(state_->mutex);
    for (const auto& [layout, tiles] : state_->layouts) {
        if (layout == wanted) {
            return tiles;
        }
    }

    // No copy is kept on the host, as it would outweigh the tiles. The sum of the terms stands in for it.
    const auto [first_layout, first_tiles] = state_->layouts.front();
    std::vector<float> stored = download<float>(first_tiles);
    const Rows rows{stored, out_features()};
    const std::size_t k = padded_features(first_layout);
    const std::uint32_t terms = scheme_of(precision()).weight_terms;
    std::vector<float> values(std::size_t{out_features()} * in_features());
    std::vector<float> bias(has_bias() ? out_features() : 0);
    for (std::size_t output = 0; output < out_features(); ++output) {
        for_each_tile_of_features(first_layout, [&](Features features, std::uint32_t row) {
            for (std::uint32_t index = 0; index < features.count * terms; ++index) {
                const std::uint32_t feature = index / terms;
                values[output * in_features() + features.first + feature] +=
                    rows[index % terms * k + row + feature][output];
            }
        });
        for (std::size_t row = 0; has_bias() && row < kTileSide; row += kProductGroup) {
            bias[output] += rows[terms * k + row][output];
        }
    }
    const HostWeight weight{values, out_features(), in_features(), bias};
    return state_->layouts
        .emplace_back(wanted,
                      upload_terms(first_tiles.backend(), weight, wanted, precision(), first_tiles.spec().memory))
        .second;
}

}  // namespace tilefuse::ops
