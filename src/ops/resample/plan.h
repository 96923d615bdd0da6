// The step that makes each row of a tensor from whole rows of another.
#pragma once

#include "ops/lowering/lowering.h"
#include "ops/resample/contract.h"

namespace tilefuse::ops {

/// The rows of both tensors, with the padding between their matrices, count as `[outer, position, inner]`.
struct Resampling {
    std::string name;
    /// By position of the output, then by tap.
    std::vector<contract::resample::Entry> entries = {};
    /// In their place, tensors on the device: the positions, and any weights. See the contract.
    std::vector<Stored> tables = {};
    /// Of each position. One tap has no weight.
    std::uint32_t taps = 1;
    std::uint32_t positions = 0;
    std::uint32_t source_positions = 0;
    /// Of those, the ones that are no padding.
    std::uint32_t source_length = 0;
    std::uint32_t inner = 1;
};

/// The output has `shape` and the source's format, which is bf16 or fp32.
Stored add_resampling(Lowering& lowering, const Stored& source, const Shape& shape, const Resampling& resampling);

}  // namespace tilefuse::ops
