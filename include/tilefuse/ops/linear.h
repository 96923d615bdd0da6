// y = activation((x + skip) W^T + bias), in one of four precisions. Sums are always kept in fp32.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tilefuse/core/backend.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

enum class Activation : std::uint8_t {
    None,
    Relu,
    Silu,
    Gelu,             ///< with the error function
    GeluTanh,         ///< the tanh form, within 5e-4 of Gelu
    GeluApproximate,  ///< the chip's table of six segments
};

/// "relu", "silu", "gelu", "gelu_tanh" or "gelu_approximate". Throws InvalidInput, with these, for any other name.
Activation activation_named(std::string_view name);

/// A weight matrix on the host, row-major `[out_features, in_features]` as in PyTorch.
struct HostWeight {
    std::span<const float> values;
    std::uint32_t out_features = 0;
    std::uint32_t in_features = 0;
    std::span<const float> bias = {};  ///< empty, or `out_features` values
};

struct WeightOptions {
    Precision precision = Precision::Bf16;
    MemoryConfig memory = kDram;
    /// The widths of the input's parts. It matters only if one but the last is no multiple of 32: the first linear on
    /// such parts otherwise reads the weight back and lays it out again.
    std::vector<std::uint32_t> part_widths = {};
};

/// A weight and its bias on a backend, as `linear` reads them. Copies share the memory.
class PreparedWeight {
public:
    /// Throws InvalidInput if the sizes disagree or a value is not finite.
    PreparedWeight(Backend& backend, const HostWeight& weight, const WeightOptions& options = {});

    Precision precision() const;
    std::uint32_t in_features() const;
    std::uint32_t out_features() const;
    bool has_bias() const;

    /// The input features that one part of the input multiplies.
    struct Features {
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        bool operator==(const Features&) const = default;
    };

    /// The tiles for an input of those parts. Each term of the weight is a `[K, out_features]` matrix in which every
    /// part starts a tile; the terms lie one below the other, and under them a row of tiles with the bias's terms.
    Tensor tiles_for(const std::vector<Features>& parts) const;

    /// A Block weight whose input features differ much in size has a twin, in which each is divided by a power of two.
    /// `linear` multiplies the input by those and takes the twin, unless the input is split already. Otherwise null.
    const PreparedWeight* balanced() const;
    /// Of a weight that has such a twin: those powers, as a row.
    Tensor scales_for(Features part) const;

private:
    struct State;
    explicit PreparedWeight(std::shared_ptr<State> state) : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
};

inline PreparedWeight prepare_weight(Backend& backend, const HostWeight& weight, const WeightOptions& options = {}) {
    return {backend, weight, options};
}

struct LinearOptions {
    /// Added to the input, all parts side by side. A part may have a skip of its own instead.
    std::optional<Tensor> skip = std::nullopt;
    Activation activation = Activation::None;
    /// By default the input's, or fp32 for HiLo and Block.
    std::optional<DataFormat> format = std::nullopt;
    /// By default as the input, if that is interleaved, or else in DRAM.
    std::optional<MemoryConfig> memory = std::nullopt;
    /// For Bf16 and Bfp8. By default HiFi2, which leaves out the last bit of a bf16 input, and HiFi4 for an fp32 input.
    std::optional<MathFidelity> fidelity = std::nullopt;
};

/// `x` is tiled `[..., rows, in_features]`: bf16, fp32 or, for Bf16 and Bfp8 without a skip, Bfp8_b.
Tensor linear(const Tensor& x, const PreparedWeight& weight, const LinearOptions& options = {});
/// The same on up to 8 parts, as if they were joined along their last axis.
Tensor linear(const std::vector<InputPart>& parts, const PreparedWeight& weight, const LinearOptions& options = {});
/// The same on an operand that `split_operand` or `attention` built for the weight's precision.
Tensor linear(const SplitOperand& operand, const PreparedWeight& weight, const LinearOptions& options = {});

}  // namespace tilefuse::ops
