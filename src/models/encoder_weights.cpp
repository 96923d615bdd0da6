#include "models/encoder_weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "models/position_table.h"
#include "ops/common/checks.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/ops/image.h"

namespace tilefuse::models {
namespace {

using ops::kRgbChannels;
using Values = std::vector<float>;

/// The names within a layer that differ between the two families.
struct Family {
    std::string_view attention_norm;
    std::string_view mlp_norm;
    std::string_view expansion;
    std::string_view contraction;
    bool has_layer_scale;
};

constexpr Family kDinov2{"norm1", "norm2", "mlp.fc1", "mlp.fc2", true};
constexpr Family kVit{"layernorm_before", "layernorm_after", "intermediate.dense", "output.dense", false};

/// HiFi2 drops the last bit of a bf16 input, which shrinks it by this much on average: half a unit of 2^-7, over
/// mantissas spread evenly in their logarithm. Making up for it nearly halves the features' squared error.
constexpr float kDroppedBitGain = 1.0028F;

struct Dense {
    Values weight;  // [bias.size(), inputs]
    Values bias;

    std::size_t inputs() const { return weight.size() / bias.size(); }

    void scale_outputs(std::span<const float> factors) {
        const std::size_t count = inputs();
        for (std::size_t output = 0; output < bias.size(); ++output) {
            bias[output] *= factors[output];
            for (float& value : std::span(weight).subspan(output * count, count)) {
                value *= factors[output];
            }
        }
    }

    /// Makes it take x where it took `x * scale + shift`.
    void absorb_inputs(std::span<const float> scale, std::span<const float> shift) {
        const std::size_t count = inputs();
        for (std::size_t output = 0; output < bias.size(); ++output) {
            const std::span row = std::span(weight).subspan(output * count, count);
            bias[output] =
                static_cast<float>(std::inner_product(row.begin(), row.end(), shift.begin(), double{bias[output]}));
            std::ranges::transform(row, scale, row.begin(), std::multiplies());
        }
    }

    void append(const Dense& other) {
        weight.insert(weight.end(), other.weight.begin(), other.weight.end());
        bias.insert(bias.end(), other.bias.begin(), other.bias.end());
    }
};

class Loader {
public:
    Loader(Backend& backend, const EncoderConfig& config, const WeightSource& source)
        : backend_(backend), config_(config), source_(source) {}

    EncoderWeights load(ImageSize patch_grid) {
        Dense embedding = patch_embedding();
        Tensor positions = position_table(patch_grid, std::exchange(embedding.bias, {}));
        // The embedding is a small part of the work, so it is not worth block-format weights.
        const auto precision = config_.mode == EncoderMode::Precise ? ops::Precision::Block : ops::Precision::Bf16;
        const auto inputs = static_cast<std::uint32_t>(embedding.weight.size() / config_.width);
        ops::PreparedWeight patches(backend_, {embedding.weight, config_.width, inputs}, {precision});

        const Family& family = source_("encoder.layer.0.norm1.weight") ? kDinov2 : kVit;
        std::vector<LayerWeights> layers;
        layers.reserve(config_.layers);
        for (std::uint32_t index = 0; index < config_.layers; ++index) {
            layers.push_back(layer(fmt::format("encoder.layer.{}.", index), family));
        }
        return {std::move(patches), std::move(positions), std::move(layers), norm("layernorm")};
    }

private:
    std::optional<Values> find(const std::string& name) const {
        std::optional<Values> values = source_(name);
        check_.that(!values || std::ranges::all_of(*values, [](float value) { return std::isfinite(value); }),
                    "the checkpoint's {} holds a value that is not finite", name);
        return values;
    }

    Values sized(const std::string& name, std::optional<Values> values, std::size_t count) const {
        if (!values) {
            check_.fail("the checkpoint has no tensor {}", name);
        }
        check_.that(values->size() == count,
                    "the checkpoint's {} must have {} values for this configuration, but has {}", name, count,
                    values->size());
        return std::move(*values);
    }

    Values get(const std::string& name, std::size_t count) const { return sized(name, find(name), count); }

    Dense dense(const std::string& name, std::size_t outputs, std::size_t inputs) const {
        return {get(name + ".weight", outputs * inputs), get(name + ".bias", outputs)};
    }

    /// Q, K and V may have no bias.
    Dense attention_input(const std::string& name) const {
        const std::size_t width = config_.width;
        return {get(name + ".weight", width * width),
                sized(name + ".bias", find(name + ".bias").value_or(Values(width)), width)};
    }

    NormWeights norm(const std::string& name) const {
        const TensorSpec spec{{1, config_.width}, activation_format(config_.mode)};
        return {upload<float>(backend_, spec, get(name + ".weight", config_.width), 0.0F),
                upload<float>(backend_, spec, get(name + ".bias", config_.width), 0.0F)};
    }

    /// For each product that takes an activation.
    float product_gain() const { return config_.mode == EncoderMode::Precise ? 1 : kDroppedBitGain; }

    ops::PreparedWeight prepare(Dense dense) const {
        std::ranges::for_each(dense.weight, [gain = product_gain()](float& value) { value *= gain; });
        constexpr std::array kPrecisionOfMode{ops::Precision::Bf16, ops::Precision::Block, ops::Precision::Bfp8};
        const ops::HostWeight weight{dense.weight, static_cast<std::uint32_t>(dense.bias.size()),
                                     static_cast<std::uint32_t>(dense.inputs()), dense.bias};
        return {backend_, weight, {kPrecisionOfMode.at(static_cast<std::size_t>(config_.mode))}};
    }

    Dense qkv(const std::string& prefix) const {
        const std::uint32_t head_size = config_.width / config_.heads;
        Dense joined = attention_input(prefix + "query");
        joined.scale_outputs(Values(config_.width, product_gain() / std::sqrt(static_cast<float>(head_size))));
        joined.append(attention_input(prefix + "key"));
        joined.append(attention_input(prefix + "value"));
        return joined;
    }

    LayerWeights layer(const std::string& prefix, const Family& family) const {
        const auto named = [&](std::string_view name) { return prefix + std::string(name); };
        const auto branch_end = [&](std::string_view name, std::size_t inputs, std::string_view layer_scale) {
            Dense last = dense(named(name), config_.width, inputs);
            if (family.has_layer_scale) {
                last.scale_outputs(get(named(layer_scale), config_.width));
            }
            return prepare(std::move(last));
        };
        const auto branch_start = [&](std::string_view norm_name, Dense first) {
            first.absorb_inputs(get(named(norm_name) + ".weight", config_.width),
                                get(named(norm_name) + ".bias", config_.width));
            return prepare(std::move(first));
        };
        return {branch_start(family.attention_norm, qkv(named("attention.attention."))),
                branch_end("attention.output.dense", config_.width, "layer_scale1.lambda1"),
                branch_start(family.mlp_norm, dense(named(family.expansion), config_.mlp_width, config_.width)),
                branch_end(family.contraction, config_.mlp_width, "layer_scale2.lambda1")};
    }

    /// The checkpoint's convolution is `[width, channel, y, x]`, on normalised pixels.
    Dense patch_embedding() const {
        constexpr double kFullScale = 255;
        const std::size_t pixels = std::size_t{config_.patch_size} * config_.patch_size;
        const Dense stored = dense("embeddings.patch_embeddings.projection", config_.width, kRgbChannels * pixels);
        Dense folded = stored;
        for (std::size_t output = 0; output < config_.width; ++output) {
            double bias = stored.bias[output];
            for (std::size_t channel = 0; channel < kRgbChannels; ++channel) {
                const double deviation = kFullScale * config_.image_std.at(channel);
                const double centre = (kPixelCentre - kFullScale * config_.image_mean.at(channel)) / deviation;
                for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
                    const double weight = stored.weight[(output * kRgbChannels + channel) * pixels + pixel];
                    folded.weight[(output * pixels + pixel) * kRgbChannels + channel] =
                        static_cast<float>(weight / deviation);
                    bias += weight * centre;
                }
            }
            folded.bias[output] = static_cast<float>(bias);
        }
        return folded;
    }

    Tensor position_table(ImageSize grid, const Values& patch_bias) const {
        const std::size_t width = config_.width;
        const std::string name = "embeddings.position_embeddings";
        std::optional<Values> found = find(name);
        const std::size_t stored_rows = found ? found->size() / width : 0;
        const auto side =
            static_cast<std::uint32_t>(std::sqrt(static_cast<double>(std::max<std::size_t>(stored_rows, 2) - 1)));
        const Values stored = sized(name, std::move(found), (1 + std::size_t{side} * side) * width);

        Values table = get("embeddings.cls_token", width);
        std::ranges::transform(table, stored, table.begin(), std::plus());
        const Values patches = resample_bicubic(std::span(stored).subspan(width), {side, side}, grid, width);
        for (std::size_t index = 0; index < patches.size(); ++index) {
            table.push_back(patches[index] + patch_bias[index % width]);
        }
        const TensorSpec spec{{1, 1 + grid.height * grid.width, config_.width}, activation_format(config_.mode)};
        return upload<float>(backend_, spec, table, 0.0F);
    }

    Backend& backend_;
    const EncoderConfig& config_;
    const WeightSource& source_;
    ops::Checks check_{"encoder"};
};

}  // namespace

EncoderWeights load_encoder_weights(Backend& backend, const EncoderConfig& config, ImageSize patch_grid,
                                    const WeightSource& source) {
    return Loader(backend, config, source).load(patch_grid);
}

}  // namespace tilefuse::models
