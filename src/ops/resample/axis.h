// Resampling one axis of a logical tensor, at positions that are known when it is planned or only when it runs.
#pragma once

#include "ops/lowering/lowering.h"

namespace tilefuse::ops {

/// Positions and whole numbers are exact in fp32 up to here.
inline constexpr std::uint32_t kMostPositions = 1U << 24;

struct Tap {
    std::uint32_t position = 0;
    float weight = 1;
};

/// For each position of the output. If none has more than one, their weights are 1.
using Taps = std::vector<std::vector<Tap>>;

/// An axis, and the arrangement to start from. That changes only as far as it must for the axis to count rows.
struct Along {
    Along(Arrangement start, const Shape& shape, std::uint32_t axis);

    Arrangement arrangement;
    std::uint32_t axis;
};

/// Where an axis stands in an arrangement's order.
std::size_t place_of(const Arrangement& arrangement, std::uint32_t axis);

Operand add_blend(Lowering& lowering, const std::string& name, const Operand& x, const Along& along, const Taps& taps);

/// Any tensor's elements as `[rows, 32]` in fp32, which is how `add_lookup` takes a tap's.
Operand as_table(Lowering& lowering, const Operand& values);

/// The axis gets `count` positions. `positions` is one table, or with `weights` both are a stack of an even number.
/// A position may count from the end, and one outside the axis gives zeros.
Operand add_lookup(Lowering& lowering, const std::string& name, const Operand& x, const Along& along,
                   std::uint32_t count, const Operand& positions, const std::optional<Operand>& weights = std::nullopt);

}  // namespace tilefuse::ops
