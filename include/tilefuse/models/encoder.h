// A vision transformer's encoder (DINOv2 or plain ViT), from uint8 pixels to features, every step a kernel.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilefuse/core/backend.h"
#include "tilefuse/ops/linear.h"

namespace tilefuse::models {

enum class EncoderMode : std::uint8_t {
    Default,  ///< bf16 weights and activations
    Precise,  ///< fp32 activations, `block` linears and precise attention
    Fast,     ///< Bfp8_b weights, and the chip's approximate exponential and GELU
};

struct EncoderConfig {
    std::uint32_t width = 0;
    std::uint32_t layers = 0;
    std::uint32_t heads = 0;
    std::uint32_t mlp_width = 0;
    std::uint32_t patch_size = 0;
    float layernorm_eps = 1e-6F;
    ops::Activation activation = ops::Activation::Gelu;
    /// The network sees `(pixel / 255 - mean) / std`.
    std::array<float, 3> image_mean{0.485F, 0.456F, 0.406F};
    std::array<float, 3> image_std{0.229F, 0.224F, 0.225F};
    EncoderMode mode = EncoderMode::Default;
    bool truncation_gain = true;  ///< as in `graph::CompileOptions`
};

struct ImageSize {
    std::uint32_t height = 0;
    std::uint32_t width = 0;
};

/// Gives a checkpoint's tensor, flattened, by its name in a `Dinov2Model` or `ViTModel` checkpoint
/// ("embeddings.cls_token"), or nothing if there is none.
using WeightSource = std::function<std::optional<std::vector<float>>(const std::string& name)>;

/// Called after each step of a long job. It may throw, which ends the job.
using Progress = std::function<void(std::uint32_t done, std::uint32_t total)>;

class Encoder {
public:
    /// The most tokens that attention takes.
    static constexpr std::uint32_t kMaxTokens = 16'384;

    /// Prepares the weights on `backend` for images of one size. Throws InvalidInput, naming the cause, for a size or
    /// configuration that cannot run and for a weight that is missing, misshapen or not finite.
    Encoder(Backend& backend, const EncoderConfig& config, ImageSize size, const WeightSource& weights);
    Encoder(Encoder&&) noexcept;
    Encoder& operator=(Encoder&&) noexcept;
    ~Encoder();

    const EncoderConfig& config() const;
    /// Whole patches down and across. Pixels past them are not used.
    ImageSize patch_grid() const;
    /// The class token and the patches.
    std::uint32_t tokens() const;

    /// The launches of one forward pass, without running them: for `Emulator::precompile`.
    std::vector<Program> programs() const;

    /// Row-major uint8 `[height, width * 3]` to tiled `[1, tokens, width]`: the features after the final norm, the
    /// class token first. Progress counts layers.
    Tensor forward(const Tensor& image, const Progress& progress = {}) const;
    /// The same from and to the host: RGB pixels row by row, to `[tokens, width]`.
    std::vector<float> forward(std::span<const std::uint8_t> pixels, const Progress& progress = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tilefuse::models
