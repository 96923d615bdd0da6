#include "tilefuse/models/encoder.h"

#include <cmath>

#include "models/encoder_weights.h"
#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/ops/attention.h"
#include "tilefuse/ops/dry_run.h"
#include "tilefuse/ops/image.h"
#include "tilefuse/ops/layernorm.h"

namespace tilefuse::models {
namespace {

constexpr std::uint32_t kMaxWidth = 16'384;
constexpr std::uint32_t kMaxMlpWidth = 65'536;
constexpr std::uint32_t kMaxLayers = 1024;
constexpr std::uint32_t kMaxPatchSize = 256;

/// Activations pass between programs in L1 if the largest of them takes no more of a core's than this. The rest is
/// left to the programs' buffers.
constexpr std::uint64_t kMostActivationBytesPerCore = 160 * std::uint64_t{1024};

ImageSize checked_patch_grid(const EncoderConfig& config, ImageSize size) {
    const ops::Checks check("encoder");
    const auto in_range = [&](std::string_view name, std::uint32_t value, std::uint32_t most) {
        check.that(value >= 1 && value <= most, "{} must be from 1 to {}, but is {}", name, most, value);
    };
    in_range("the width", config.width, kMaxWidth);
    in_range("the MLP's width", config.mlp_width, kMaxMlpWidth);
    in_range("the number of layers", config.layers, kMaxLayers);
    in_range("the patch size", config.patch_size, kMaxPatchSize);
    check.that(config.heads >= 1 && config.width % config.heads == 0,
               "the number of heads must divide the width of {}, but is {}", config.width, config.heads);
    for (std::size_t channel = 0; channel < ops::kRgbChannels; ++channel) {
        const float mean = config.image_mean.at(channel);
        const float deviation = config.image_std.at(channel);
        check.that(std::isfinite(mean) && std::isfinite(deviation) && deviation > 0,
                   "a channel needs a finite mean and a positive deviation, but has {} and {}", mean, deviation);
    }

    const ImageSize grid{size.height / config.patch_size, size.width / config.patch_size};
    const std::uint64_t patches = std::uint64_t{grid.height} * grid.width;
    check.that(patches >= 1, "the image must hold a patch of {0}x{0} pixels, but is {1}x{2}", config.patch_size,
               size.height, size.width);
    check.that(patches < Encoder::kMaxTokens, "an image may give at most {} tokens, but {}x{} gives {}",
               Encoder::kMaxTokens, size.height, size.width, patches + 1);
    return grid;
}

/// One forward pass. A layer is seven programs: each residual add runs with the norm that follows it.
class Pass {
public:
    Pass(const EncoderConfig& config, const EncoderWeights& weights, const Board& board)
        : config_(config), weights_(weights) {
        TensorSpec largest = weights.positions.spec();
        largest.shape.back() = std::max(config.mlp_width, 3 * config.width);
        memory_ = largest.packed_bytes() <= kMostActivationBytesPerCore * board.core_count() ? kL1 : kDram;
    }

    Tensor run(const Tensor& image, const Progress& progress) const {
        ops::SumAndNorm stream = add_and_norm(embed(image), weights_.positions);
        for (std::uint32_t index = 0; index < config_.layers; ++index) {
            const LayerWeights& layer = weights_.layers[index];
            const Tensor attended = attend(std::move(stream.norm), layer);
            stream = add_and_norm(attended, stream.sum);
            attended.buffer()->deallocate();
            const Tensor mixed = mlp(std::move(stream.norm), layer);
            stream = index + 1 < config_.layers ? add_and_norm(mixed, stream.sum) : final_norm(mixed, stream.sum);
            if (progress) {
                progress(index + 1, config_.layers);
            }
        }
        return stream.norm;
    }

private:
    Tensor embed(const Tensor& image) const {
        const ops::Normalisation centred{.mean = {kPixelCentre, kPixelCentre, kPixelCentre}};
        const Tensor patches = ops::image_to_patches(
            image, {.patch_size = config_.patch_size, .leading_rows = 1, .normalisation = centred, .memory = kDram});
        return ops::linear(patches, weights_.patch_embedding, {.memory = memory_});
    }

    // These two replace their argument at each step, which frees the activation that the step has used.

    Tensor attend(Tensor x, const LayerWeights& layer) const {
        x = ops::linear(x, layer.qkv);
        x = ops::attention_from_qkv(x, config_.heads,
                                    {.scale = 1.0F, .approximate = config_.mode == EncoderMode::Fast});
        return ops::linear(x, layer.projection);
    }

    Tensor mlp(Tensor x, const LayerWeights& layer) const {
        x = ops::linear(x, layer.expansion, {.activation = activation()});
        return ops::linear(x, layer.contraction);
    }

    /// The tanh form is within 5e-4 of GELU, as bf16's rounding is at 0.125, and takes half the SFPU's time.
    ops::Activation activation() const {
        using ops::Activation;
        if (config_.mode == EncoderMode::Precise ||
            (config_.activation != Activation::Gelu && config_.activation != Activation::GeluTanh)) {
            return config_.activation;
        }
        return config_.mode == EncoderMode::Fast ? Activation::GeluApproximate : Activation::GeluTanh;
    }

    /// The linear that follows has the norm's scale and shift.
    ops::SumAndNorm add_and_norm(const Tensor& x, const Tensor& residual) const {
        return ops::add_plain_layernorm(x, residual, {.eps = config_.layernorm_eps, .memory = memory_});
    }

    ops::SumAndNorm final_norm(const Tensor& x, const Tensor& residual) const {
        return ops::add_layernorm(x, residual, weights_.final_norm.scale, weights_.final_norm.shift,
                                  {.eps = config_.layernorm_eps, .memory = kDram, .sum_memory = memory_});
    }

    const EncoderConfig& config_;
    const EncoderWeights& weights_;
    MemoryConfig memory_;
};

}  // namespace

struct Encoder::State {
    EncoderConfig config;
    TensorSpec image;
    ImageSize patch_grid;
    EncoderWeights weights;

    Backend& backend() const { return weights.positions.backend(); }
};

Encoder::Encoder(Backend& backend, const EncoderConfig& config, ImageSize size, const WeightSource& weights) {
    const ImageSize grid = checked_patch_grid(config, size);
    const TensorSpec image{{size.height, size.width * ops::kRgbChannels}, DataFormat::UInt8, Layout::RowMajor};
    state_ = std::make_unique<State>(State{config, image, grid, load_encoder_weights(backend, config, grid, weights)});
}

Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

const EncoderConfig& Encoder::config() const { return state_->config; }
ImageSize Encoder::patch_grid() const { return state_->patch_grid; }
std::uint32_t Encoder::tokens() const { return state_->weights.positions.spec().rows(); }

std::vector<Program> Encoder::programs() const {
    const auto dry_run = std::make_shared<ops::DryRun>(state_->backend());
    forward(dry_run->allocate(state_->image));
    return dry_run->programs();
}

Tensor Encoder::forward(const Tensor& image, const Progress& progress) const {
    ops::Checks("encoder").shape("the image", image.spec(), state_->image.shape);
    return Pass(state_->config, state_->weights, image.backend().board()).run(image, progress);
}

std::vector<float> Encoder::forward(std::span<const std::uint8_t> pixels, const Progress& progress) const {
    const TensorSpec& image = state_->image;
    ops::Checks("encoder").that(pixels.size() == image.element_count(),
                                "an image of {} has {} bytes, but {} were given", image.shape, image.element_count(),
                                pixels.size());
    return download<float>(forward(upload(state_->backend(), image, pixels), progress));
}

}  // namespace tilefuse::models
