// A checkpoint as the encoder's programs read it. All that is linear and constant is folded into the weights.
#pragma once

#include <vector>

#include "tilefuse/models/encoder.h"

namespace tilefuse::models {

/// What the patch embedding's input is measured from. It leaves 7 bits, which every fidelity multiplies exactly.
inline constexpr double kPixelCentre = 128;

struct NormWeights {
    Tensor scale;
    Tensor shift;
};

struct LayerWeights {
    ops::PreparedWeight qkv;  ///< with its norm's scale and shift, and attention's 1 / sqrt(head size) in Q's part
    ops::PreparedWeight projection;   ///< with its LayerScale
    ops::PreparedWeight expansion;    ///< with its norm's scale and shift
    ops::PreparedWeight contraction;  ///< with its LayerScale
};

struct EncoderWeights {
    /// Takes `pixel - kPixelCentre`, in the order of `image_to_patches`.
    ops::PreparedWeight patch_embedding;
    /// `[1, tokens, width]`: the position embeddings, with the class token and the patch embedding's bias.
    Tensor positions;
    std::vector<LayerWeights> layers;
    NormWeights final_norm;
};

constexpr DataFormat activation_format(EncoderMode mode) {
    return mode == EncoderMode::Precise ? DataFormat::Float32 : DataFormat::Float16_b;
}

EncoderWeights load_encoder_weights(Backend& backend, const EncoderConfig& config, ImageSize patch_grid,
                                    const WeightSource& source);

}  // namespace tilefuse::models
