#include "tilefuse/models/encoder.h"

#include <algorithm>
#include <cmath>

#include "models/encoder_graph.h"
#include "ops/common/checks.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/graph/network.h"
#include "tilefuse/ops/image.h"

namespace tilefuse::models {
namespace {

constexpr std::uint32_t kMaxWidth = 16'384;
constexpr std::uint32_t kMaxMlpWidth = 65'536;
constexpr std::uint32_t kMaxLayers = 1024;
constexpr std::uint32_t kMaxPatchSize = 256;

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

graph::Precision precision_of(EncoderMode mode) {
    constexpr std::array kPrecisions{graph::Precision::Default, graph::Precision::Precise, graph::Precision::Fast};
    return kPrecisions.at(static_cast<std::size_t>(mode));
}

}  // namespace

struct Encoder::State {
    EncoderConfig config;
    TensorSpec image;
    ImageSize patch_grid;
    Backend& backend;
    graph::Network network;
};

Encoder::Encoder(Backend& backend, const EncoderConfig& config, ImageSize size, const WeightSource& weights) {
    const ImageSize grid = checked_patch_grid(config, size);
    const TensorSpec image{{size.height, size.width * ops::kRgbChannels}, DataFormat::UInt8, Layout::RowMajor};
    graph::Network network(backend, encoder_graph(config, image, grid, weights),
                           {.precision = precision_of(config.mode), .truncation_gain = config.truncation_gain});
    state_ = std::make_unique<State>(State{config, image, grid, backend, std::move(network)});
}

Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

const EncoderConfig& Encoder::config() const { return state_->config; }
ImageSize Encoder::patch_grid() const { return state_->patch_grid; }
std::uint32_t Encoder::tokens() const { return 1 + state_->patch_grid.height * state_->patch_grid.width; }
std::vector<Program> Encoder::programs() const { return state_->network.programs(); }

Tensor Encoder::forward(const Tensor& image, const Progress& progress) const {
    ops::Checks("encoder").shape("the image", image.spec(), state_->image.shape);
    std::uint32_t layers = 0;
    const auto count_layers = [&](std::uint32_t programs, std::uint32_t /*total*/) {
        if (progress && std::ranges::count(state_->network.origins()[programs - 1], kLayerEnd) > 0) {
            progress(++layers, state_->config.layers);
        }
    };
    return state_->network.run_on_device({&image, 1}, {count_layers}).front();
}

std::vector<float> Encoder::forward(std::span<const std::uint8_t> pixels, const Progress& progress) const {
    const TensorSpec& image = state_->image;
    ops::Checks("encoder").that(pixels.size() == image.element_count(),
                                "an image of {} has {} bytes, but {} were given", image.shape, image.element_count(),
                                pixels.size());
    return download<float>(forward(upload(state_->backend, image, pixels), progress));
}

}  // namespace tilefuse::models
