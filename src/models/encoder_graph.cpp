#include "models/encoder_graph.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "models/position_table.h"
#include "ops/common/checks.h"
#include "tilefuse/ops/image.h"

namespace tilefuse::models {
namespace {

using graph::Value;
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

/// What the patch embedding's input is measured from. It leaves 7 bits, which bf16 holds exactly.
constexpr double kPixelCentre = 128;

struct Dense {
    Values weight;  // [bias.size(), inputs]
    Values bias;
};

class Checkpoint {
public:
    explicit Checkpoint(const WeightSource& source) : source_(source) {}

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

    /// With `is_optional`, zeros if there is none.
    ops::Array later(const std::string& name, const Shape& shape, bool is_optional = false) const {
        return {shape, [*this, name, count = ops::element_count(shape), is_optional] {
                    return is_optional ? sized(name, find(name).value_or(Values(count)), count) : get(name, count);
                }};
    }

private:
    const WeightSource& source_;
    ops::Checks check_{"encoder"};
};

class Builder {
public:
    Builder(const EncoderConfig& config, const WeightSource& source) : config_(config), checkpoint_(source) {}

    graph::Graph build(const TensorSpec& image, ImageSize patch_grid) && {
        Value x = embed(graph_.device_input("image", image), patch_grid);
        const Family& family = checkpoint_.find("encoder.layer.0.norm1.weight") ? kDinov2 : kVit;
        for (std::uint32_t index = 0; index < config_.layers; ++index) {
            x = layer(x, fmt::format("encoder.layer.{}.", index), family);
        }
        graph_.output("features", norm(x, "layernorm"));
        return std::move(graph_);
    }

private:
    Value add(const std::string& operation, const std::vector<std::optional<Value>>& operands,
              const ops::Options& options = {}, const std::string& origin = {}) {
        return graph_.add(operation, operands, options, origin).front();
    }

    Value weight(const std::string& name, const Shape& shape, bool is_optional = false) {
        return graph_.constant(checkpoint_.later(name, shape, is_optional));
    }

    /// The class token's row of the patches is zero, and so the positions hold it, with the embedding's bias.
    Value embed(Value image, ImageSize patch_grid) {
        Dense embedding = patch_embedding();
        const Value patches = add("image_to_patches", {image},
                                  {{"patch_size", config_.patch_size}, {"leading_rows", 1}, {"mean", kPixelCentre}});
        const Shape shape{config_.width, graph_.shape(patches).back()};
        const Value embedded = add("linear", {patches, graph_.constant({shape, std::move(embedding.weight)})});
        const ops::Array positions(graph_.shape(embedded), position_table(patch_grid, embedding.bias));
        return add("add", {embedded, graph_.constant(positions)});
    }

    Value linear(Value x, const std::string& name, std::uint32_t outputs, bool may_lack_bias = false) {
        const Shape shape{outputs, graph_.shape(x).back()};
        return add("linear", {x, weight(name + ".weight", shape), weight(name + ".bias", {outputs}, may_lack_bias)});
    }

    Value norm(Value x, const std::string& name) {
        return add("layernorm", {x, weight(name + ".weight", {config_.width}), weight(name + ".bias", {config_.width})},
                   {{"eps", config_.layernorm_eps}});
    }

    Value attend(Value x, const std::string& prefix) {
        const Shape shape = graph_.shape(x);
        const std::uint32_t head_size = config_.width / config_.heads;
        const ops::Options swap_heads{{"dims", {0, 2, 1, 3}}};
        const auto heads = [&](const char* name) {
            const Value projected = linear(x, prefix + name, config_.width, /*may_lack_bias=*/true);
            const Shape cut{1, shape[1], config_.heads, head_size};
            return add("permute", {add("reshape", {projected}, {{"shape", cut}})}, swap_heads);
        };
        const Value attended =
            add("attention", {heads("query"), heads("key"), heads("value")}, {{"scale", 1 / std::sqrt(head_size)}});
        return add("reshape", {add("permute", {attended}, swap_heads)}, {{"shape", shape}});
    }

    Value activate(Value x) {
        switch (config_.activation) {
            case ops::Activation::None:
                return x;
            case ops::Activation::Relu:
                return add("relu", {x});
            case ops::Activation::Silu:
                return add("silu", {x});
            case ops::Activation::Gelu:
                return add("gelu", {x});
            default:
                return add("gelu", {x},
                           {{"approximate", config_.activation == ops::Activation::GeluTanh ? "tanh" : "table"}});
        }
    }

    Value layer(Value x, const std::string& prefix, const Family& family) {
        const auto named = [&](std::string_view name) { return prefix + std::string(name); };
        const auto branch_end = [&](Value branch, std::string_view name, std::string_view layer_scale) {
            const Value last = linear(branch, named(name), config_.width);
            return family.has_layer_scale ? add("mul", {last, weight(named(layer_scale), {config_.width})}) : last;
        };
        const Value attended = attend(norm(x, named(family.attention_norm)), named("attention.attention."));
        x = add("add", {branch_end(attended, "attention.output.dense", "layer_scale1.lambda1"), x});
        const Value mixed =
            activate(linear(norm(x, named(family.mlp_norm)), named(family.expansion), config_.mlp_width));
        return add("add", {branch_end(mixed, family.contraction, "layer_scale2.lambda1"), x}, {}, kLayerEnd);
    }

    /// The checkpoint's convolution is `[width, channel, y, x]`, on normalised pixels.
    Dense patch_embedding() const {
        constexpr double kFullScale = 255;
        const std::size_t pixels = std::size_t{config_.patch_size} * config_.patch_size;
        const std::string name = "embeddings.patch_embeddings.projection";
        const Dense stored{checkpoint_.get(name + ".weight", config_.width * kRgbChannels * pixels),
                           checkpoint_.get(name + ".bias", config_.width)};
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

    Values position_table(ImageSize grid, const Values& patch_bias) const {
        const std::size_t width = config_.width;
        const std::string name = "embeddings.position_embeddings";
        std::optional<Values> found = checkpoint_.find(name);
        const std::size_t stored_rows = found ? found->size() / width : 0;
        const auto side =
            static_cast<std::uint32_t>(std::sqrt(static_cast<double>(std::max<std::size_t>(stored_rows, 2) - 1)));
        const Values stored = checkpoint_.sized(name, std::move(found), (1 + std::size_t{side} * side) * width);

        Values table = checkpoint_.get("embeddings.cls_token", width);
        std::ranges::transform(table, stored, table.begin(), std::plus());
        const Values patches = resample_bicubic(std::span(stored).subspan(width), {side, side}, grid, width);
        for (std::size_t index = 0; index < patches.size(); ++index) {
            table.push_back(patches[index] + patch_bias[index % width]);
        }
        return table;
    }

    const EncoderConfig& config_;
    Checkpoint checkpoint_;
    graph::Graph graph_;
};

}  // namespace

graph::Graph encoder_graph(const EncoderConfig& config, const TensorSpec& image, ImageSize patch_grid,
                           const WeightSource& source) {
    return Builder(config, source).build(image, patch_grid);
}

}  // namespace tilefuse::models
