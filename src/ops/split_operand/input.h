// An input in parts, as planners see it, and what they put in a program to read it.
#pragma once

#include <optional>
#include <vector>

#include "ops/common/builder.h"
#include "ops/common/checks.h"
#include "ops/split_operand/contract.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

struct PartSpec {
    TensorSpec x;
    std::uint32_t width = 0;
    /// Where it lies in `x`, which is elsewhere than at 0 only in a split operand.
    contract::split::TermColumns columns{0, contract::split::TermColumns::kAbsent,
                                         contract::split::TermColumns::kAbsent};
    std::optional<TensorSpec> skip = std::nullopt;
    std::uint32_t skip_first_column = 0;  ///< in tiles

    std::uint32_t tiles() const { return ceil_div(width, kTileSide); }
    /// Whether bf16 holds all of x + skip.
    bool is_bf16() const { return x.format == DataFormat::Float16_b && !skip; }
    bool operator==(const PartSpec&) const = default;
};

using PartSpecs = std::vector<PartSpec>;

/// An operation's checked input.
struct Input {
    /// `whole_skip` is cut to the parts, which needs `starts_on_tiles(parts)`.
    Input(const Checks& check, const std::vector<InputPart>& parts, const std::optional<Tensor>& whole_skip);
    Input(const Checks& check, const SplitOperand& operand);

    PartSpecs specs;
    std::vector<Tensor> tensors;  ///< in the order in which `declare_parts` declares them
};

/// Whether the parts, if joined, would each start a tile.
bool starts_on_tiles(const std::vector<InputPart>& parts);
/// Checks that the skip has the shape of the parts joined.
void check_whole_skip(const Checks& check, const std::vector<InputPart>& parts, const Tensor& skip);

/// Gives the parts and their skips the first of `specs`, in order. Returns how many those are.
std::ptrdiff_t place_parts(PartSpecs& parts, const std::vector<TensorSpec>& specs);

std::uint32_t row_tiles_of(const PartSpecs& parts);
std::uint32_t k_tiles_of(const PartSpecs& parts);
/// Bytes that one row of tiles takes in the parts and their skips.
double row_bytes_of(const PartSpecs& parts);
/// Of the buffers that `declare_term_building` adds.
std::uint32_t term_building_bytes(const PartSpecs& parts, DataFormat term_format);

/// Declares the parts' tensors, adds their slots to `slots`, and returns the kernels' list of parts.
std::vector<contract::split::Part> declare_parts(PlanBuilder& builder, const PartSpecs& parts,
                                                 std::vector<std::uint32_t>& slots);
/// Declares the buffers that `read_runs` and `build_strip` use, but for the operand's.
void declare_term_building(PlanBuilder& builder, const PartSpecs& parts, DataFormat term_format);

}  // namespace tilefuse::ops
