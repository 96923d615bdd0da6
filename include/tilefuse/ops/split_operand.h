// The operand of a high-precision linear: an activation as a high and a low term that the matrix unit takes whole.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tilefuse/core/tensor.h"

namespace tilefuse::ops {

/// How a linear holds its weights and multiplies.
enum class Precision : std::uint8_t {
    Bf16,   ///< bf16 weights, one product
    Bfp8,   ///< Bfp8_b weights, one product
    HiLo,   ///< `x_hi W_hi + x_hi W_lo + x_lo W_hi` in bf16: 12 passes of the matrix unit
    Block,  ///< 7-bit blocks of x times 5-bit blocks of W, whose products are exact: 5 passes
};

/// "bf16", "bfp8", "hilo" and "block".
std::string_view name_of(Precision precision);
/// Throws InvalidInput, with the known names, for any other name.
Precision precision_named(std::string_view name);

/// One stretch of a linear's input along K: `x`, or `x + skip` summed in fp32.
struct InputPart {
    Tensor x;                                   ///< tiled `[..., rows, width]`
    std::optional<Tensor> skip = std::nullopt;  ///< of the same shape
};

/// A tiled `[..., rows, columns]` tensor with the parts side by side, each term padded with zeros to whole tiles.
///
///   hilo:  bf16. For each part `[x_hi, x_hi, x_lo]`, or `[x, x]` if it is bf16 and has no skip. One last column of
///          tiles has ones in its first three columns, for the terms of a bias.
///   block: Bfp8_b. For each part `[x1, x2]`.
struct SplitOperand {
    struct Part {
        std::uint32_t width = 0;
        bool has_low_term = true;
        bool operator==(const Part&) const = default;
    };

    Tensor tensor;
    Precision precision = Precision::HiLo;
    std::vector<Part> parts;
};

struct SplitOptions {
    /// One skip for all the parts side by side, whose widths but the last must then be multiples of 32.
    std::optional<Tensor> skip = std::nullopt;
    /// Where the operand goes. By default as the first part, if that is interleaved, or else in DRAM.
    std::optional<MemoryConfig> memory = std::nullopt;
};

/// Builds the operand for `precision` HiLo or Block from up to 8 parts in bf16 or fp32.
SplitOperand split_operand(const std::vector<InputPart>& parts, Precision precision, const SplitOptions& options = {});

}  // namespace tilefuse::ops
