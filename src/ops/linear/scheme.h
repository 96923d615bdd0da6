// What each precision means for the weights and the matrix unit.
#pragma once

#include <optional>

#include "tilefuse/core/tensor_spec.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

struct Scheme {
    DataFormat weight_format;
    std::uint32_t weight_terms;
    /// Set if the scheme's accuracy rests on it. Such a scheme splits its input, and gives fp32.
    std::optional<MathFidelity> fidelity;

    constexpr bool is_split() const { return fidelity.has_value(); }
};

constexpr Scheme scheme_of(Precision precision) {
    switch (precision) {
        case Precision::Bfp8:
            return {DataFormat::Bfp8_b, 1, std::nullopt};
        case Precision::HiLo:
            return {DataFormat::Float16_b, 2, MathFidelity::HiFi4};
        case Precision::Block:
            return {DataFormat::Float16_b, 3, MathFidelity::LoFi};
        default:
            return {DataFormat::Float16_b, 1, std::nullopt};
    }
}

/// Of a prepared weight. `padded_features` has each part of the input rounded up to whole tiles.
inline TensorSpec weight_spec(Precision precision, std::uint32_t padded_features, std::uint32_t out_features,
                              bool has_bias) {
    const Scheme scheme = scheme_of(precision);
    return {{scheme.weight_terms * padded_features + (has_bias ? kTileSide : 0), out_features}, scheme.weight_format};
}

inline constexpr std::uint32_t kMaxFeatures = 1U << 20;

}  // namespace tilefuse::ops
