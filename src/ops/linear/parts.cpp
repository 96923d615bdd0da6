// A linear that reads the parts of a concatenation, and the two sides of a sum, where they lie.
#include <algorithm>

#include "ops/linear/balance.h"
#include "ops/linear/dense.h"
#include "ops/split_operand/contract.h"

namespace tilefuse::ops {
namespace {

/// The operand that holds a part. Any skip, which is added to it, is the next.
constexpr std::size_t operand_of_part(std::size_t part) { return kResidualOperand + 1 + 2 * part; }

std::size_t part_count(const Use& use) { return (use.operand_count() - operand_of_part(0) + 1) / 2; }

std::vector<Shape> shape_of_parts(const Use& use) {
    std::vector<std::optional<Shape>> parts;
    for (std::size_t part = 0; part < part_count(use); ++part) {
        const std::size_t at = operand_of_part(part);
        use.check().that(use.has_operand(at) && (!use.has_operand(at + 1) || use.shape(at + 1) == use.shape(at)),
                         "part {} must be there, and have the shape of its skip", part);
        parts.emplace_back(use.shape(at));
    }
    const auto shape_at = [&](std::size_t at) {
        return use.has_operand(at) ? std::optional(use.shape(at)) : std::nullopt;
    };
    return {shape_as("linear", use,
                     {shape_as("cat", use, parts, {{"dim", -1}}), use.shape(1), shape_at(kBiasOperand),
                      shape_at(kResidualOperand)})};
}

/// With programs of their own for the sums and the concatenation.
Operand lower_apart(Lowering& lowering, Operands x, const Use& use) {
    std::vector<std::optional<Operand>> parts;
    for (std::size_t at = operand_of_part(0); at < x.size(); at += 2) {
        parts.emplace_back(use.has_operand(at + 1) ? lower_as("add", lowering, {x[at], x[at + 1]}) : *x[at]);
    }
    return lower_as("linear", lowering,
                    {lower_as("cat", lowering, parts, {{"dim", -1}}), x[1], x[kBiasOperand], x[kResidualOperand]},
                    {{"epilogue", use.option("epilogue")}, {"left_gain", use.option("left_gain")}});
}

std::vector<Operand> lower_parts(Lowering& lowering, Operands x, const Use& use) {
    const Operands pieces = x.subspan(operand_of_part(0));
    const Operand widest = *std::ranges::max(pieces, {}, [&](const std::optional<Operand>& piece) {
        return piece ? std::pair(lowering.storage_of(*piece).has_value(), piece->shape().back()) : std::pair(false, 0U);
    });
    const Arrangement arrangement = lowering.rows_along(widest, widest.rank() - 1);
    const auto needs_moving = [&](const std::optional<Operand>& piece) {
        const std::optional<Stored> stored = piece ? lowering.storage_of(*piece) : std::nullopt;
        return stored && !(stored->spec.columns() == piece->shape().back() &&
                           lowering.find_columns(lowering.permute(*piece, arrangement.order),
                                                 arrangement.stored_shape(piece->shape())));
    };
    const Array weight = weight_of(lowering, *x[1], use);
    const bool needs_balancing = lowering.arithmetic().weights == Precision::Block &&
                                 !balancing_scales({weight.values(), weight.shape()}).empty();
    // One concatenation moves any number of parts.
    if (part_count(use) > contract::split::kMaxParts || std::ranges::count_if(pieces, needs_moving) > 1 ||
        needs_balancing) {
        return {lower_apart(lowering, x, use)};
    }
    Dense dense{
        use.text("name", {"linear", "conv2d"}), {}, std::nullopt, weight, shape_of_parts(use).front(), arrangement};
    for (std::size_t at = operand_of_part(0); at < x.size(); at += 2) {
        dense.parts.push_back(
            {lowering.place(*x[at], arrangement),
             use.has_operand(at + 1) ? std::optional(lowering.place(*x[at + 1], arrangement)) : std::nullopt});
    }
    return {add_dense(lowering, dense, x, use)};
}

}  // namespace

Definition define_linear_of_parts() {
    std::vector<Parameter> parameters = with_dense_parameters({{"name", Kind::Text, "linear", Access::GraphOnly}});
    parameters.front().fallback = kOptional;
    parameters.push_back({"parts", Kind::Tensors, kOptional});
    return {{"linear_of_parts", "", parameters}, shape_of_parts, lower_parts};
}

}  // namespace tilefuse::ops
