// What attention is asked to do, and the sizes that follow from it.
#pragma once

#include <array>
#include <optional>

#include "ops/attention/contract.h"
#include "tilefuse/core/tensor_spec.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

struct AttentionProblem {
    TensorSpec query;
    TensorSpec key;
    TensorSpec value;
    /// For each of the three: unless it is `[B, H, S, D]`, the tile at which its heads start in the rows of `[B, S,
    /// ...]`.
    std::array<std::optional<std::uint32_t>, 3> first_tiles = {};
    /// H and D, which must be given if any of those is. D is then a multiple of 32.
    std::optional<std::array<std::uint32_t, 2>> heads = std::nullopt;
    std::optional<TensorSpec> mask;
    std::optional<float> scale;
    bool truncate_scores = false;
    bool approximate = false;
    bool precise = false;
    bool truncation_gain = true;
    bool shares_exponentials = true;
    std::optional<MathFidelity> fidelity;
    /// If set, the output is that split operand. D is then a multiple of 32.
    std::optional<Precision> split;
    MemoryConfig memory;

    bool operator==(const AttentionProblem&) const = default;
};

/// A problem that has been checked.
struct AttentionSizes {
    /// Throws InvalidInput if the operands do not go together.
    explicit AttentionSizes(const AttentionProblem& problem);

    std::uint32_t batches = 0;
    std::uint32_t heads = 0;
    std::uint32_t queries = 0;
    std::uint32_t keys = 0;
    std::uint32_t head_size = 0;
    float scale = 1;           ///< that the kernel applies to Q
    float exponent_scale = 1;  ///< and the one that it applies within the exponential
    contract::attention::Scaling scaling{};
    MathFidelity fidelity = MathFidelity::HiFi4;
    contract::MaskLayout mask{};
    /// With the heads merged if they are whole tiles wide, and otherwise `[B, H, S, D]`.
    TensorSpec output;

    bool merges_heads() const { return head_size % kTileSide == 0; }
    std::uint32_t head_tiles() const { return ceil_div(head_size, kTileSide); }
    std::uint32_t slices() const { return ceil_div(head_tiles(), contract::attention::kSliceTiles); }
    std::uint32_t matrices() const { return batches * heads; }
    std::uint32_t query_tiles() const { return ceil_div(queries, kTileSide); }
    std::uint32_t key_tiles() const { return ceil_div(keys, kTileSide); }
};

}  // namespace tilefuse::ops
