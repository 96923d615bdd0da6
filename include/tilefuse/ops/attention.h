// Scaled dot-product attention whose scores never leave L1.
#pragma once

#include <cstdint>
#include <optional>

#include "tilefuse/core/tensor.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

struct AttentionOptions {
    /// Added to the scaled scores: tiled bf16 or fp32, [B, H, queries, keys], where each axis but the last may be 1 or
    /// absent. It may hold minus infinity; a query whose keys are all masked gives zeros.
    std::optional<Tensor> mask = std::nullopt;
    /// By default 1 / sqrt(D). Except in fp32, a scale of 1 saves a pass over Q: fold it into Q's weights.
    std::optional<float> scale = std::nullopt;
    /// Cuts the scaled scores to TF32 before the mask is added, as a chain of unfused programs does.
    bool truncate_scores = false;
    /// Uses the SFPU's approximate exponential, which is about 3% off, and keeps the scores in bf16.
    bool approximate = false;
    /// By default HiFi4 for fp32, and otherwise HiFi2.
    std::optional<MathFidelity> fidelity = std::nullopt;
    std::optional<MemoryConfig> memory = std::nullopt;  ///< of the output; by default, where Q is
    /// Lets the planner give exponentials to cores that have no queries left.
    bool shares_exponentials = true;
    /// Keeps about 20 bits of Q, K, V and the weights in every product, and the scores in fp32. It goes with neither
    /// `truncate_scores`, `approximate` nor a `fidelity` below HiFi4.
    bool precise = false;
    /// Subtracts each row's maximum from the mask, in a program before, so that a row's offset changes nothing. A mask
    /// whose rows all peak near 0, as one of zeros and minus infinity does, can do without.
    bool levels_mask = true;
    /// In fp32, unless `precise`: raises the scale by the 0.1% that truncating Q and K takes from a score on average.
    bool truncation_gain = true;
};

/// softmax(Q K^T * scale + mask) V with the heads merged: Q [B, H, S, D], and K and V [B, H, keys, D], give
/// [B, S, H*D]. All are tiled, and in one format: bf16, fp32 or Bfp8_b.
Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value, const AttentionOptions& options = {});

/// Self attention on what `split_heads` takes, [B, S, 3*H*D]. If D is a multiple of 32 it is read in place.
Tensor attention_from_qkv(const Tensor& qkv, std::uint32_t num_heads, const AttentionOptions& options = {});

/// The same two, giving their fp32 result as the operand of a linear of `precision` HiLo or Block.
SplitOperand split_attention(const Tensor& query, const Tensor& key, const Tensor& value, Precision precision,
                             const AttentionOptions& options = {});
SplitOperand split_attention_from_qkv(const Tensor& qkv, std::uint32_t num_heads, Precision precision,
                                      const AttentionOptions& options = {});

}  // namespace tilefuse::ops
