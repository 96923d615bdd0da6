// Images as a camera or a decoder gives them, whole uint8 RGB rows, to a network's first input.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tilefuse/core/tensor.h"

namespace tilefuse::ops {

inline constexpr std::uint32_t kRgbChannels = 3;

/// A channel's value v, from 0 to 255, becomes `(v - mean) / deviation`, rounded to the nearest.
struct Normalisation {
    std::array<double, kRgbChannels> mean{0, 0, 0};
    std::array<double, kRgbChannels> deviation{1, 1, 1};
    bool operator==(const Normalisation&) const = default;
};

struct ExpandImageOptions {
    std::uint32_t channels = 16;  ///< 3 to 1,024; those after R, G and B are zero
    Normalisation normalisation = {};
    DataFormat format = DataFormat::Float16_b;  ///< or Float32
    /// Interleaved. By default as the input, if that is interleaved, or else in DRAM.
    std::optional<MemoryConfig> memory = std::nullopt;
    bool operator==(const ExpandImageOptions&) const = default;
};

/// Row-major uint8 `[..., width * 3]` to row-major `[rows * width, channels]`, one page a pixel.
Tensor expand_image(const Tensor& rows, const ExpandImageOptions& options = {});

struct PatchOptions {
    std::uint32_t patch_size = 16;
    /// Rows of zeros before the first patch, such as one for a class token.
    std::uint32_t leading_rows = 0;
    Normalisation normalisation = {};
    /// By default as the input, if that is interleaved, or else in DRAM.
    std::optional<MemoryConfig> memory = std::nullopt;
    bool operator==(const PatchOptions&) const = default;
};

/// Row-major uint8 `[height, width * 3]` or `[batch, height, width * 3]` to tiled bf16
/// `[batch, leading_rows + patches, patch_size * patch_size * 3]`. Patches go row by row, and so do the pixels of each,
/// with R, G and B together. Pixels past the last whole patch are left out. The tile padding is zero.
Tensor image_to_patches(const Tensor& rows, const PatchOptions& options);

}  // namespace tilefuse::ops
