// The step that reduces each channel's windows by themselves.
#pragma once

#include "ops/elementwise/formula.h"
#include "ops/pool/contract.h"
#include "ops/windows/geometry.h"

namespace tilefuse::ops {

struct Pooling {
    std::string name;
    contract::pool::Reduction reduction{};
    Windows windows;
    /// As the reduction says.
    std::optional<Array> factors = std::nullopt;
    std::optional<Formula> epilogue = std::nullopt;
};

struct PoolProblem {
    std::string name;
    contract::pool::Reduction reduction{};
    Windows windows;
    /// The image, and any factors.
    std::vector<TensorSpec> inputs;
    TensorSpec output;
    CompiledFormula epilogue;

    bool operator==(const PoolProblem&) const = default;
};

/// The most taps whose weights a unit holds.
inline constexpr std::uint32_t kMostWeightedTaps = 1023;

/// x is `[N, C, H, W]`.
Operand add_pooling(Lowering& lowering, const Operand& x, const Pooling& pooling);

}  // namespace tilefuse::ops
