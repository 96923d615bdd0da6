// Fits a checkpoint's position embeddings to another grid of patches.
#pragma once

#include <span>
#include <vector>

#include "tilefuse/models/encoder.h"

namespace tilefuse::models {

/// Resamples `[from.height, from.width, channels]` as PyTorch's bicubic `interpolate` does, with corners not aligned
/// and no antialiasing.
std::vector<float> resample_bicubic(std::span<const float> table, ImageSize from, ImageSize to, std::size_t channels);

}  // namespace tilefuse::models
