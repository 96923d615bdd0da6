// Attention as a node of graphs: Q, K, V and the result are all `[B, H, S, D]`. The eager calls are in attention.cpp.
#include "ops/lowering/definition.h"

#include "ops/attention/plan.h"
#include "ops/softmax/level.h"

namespace tilefuse::ops {
namespace {

constexpr std::size_t kMaskOperand = 3;
const Axes kHeadsInRows{0, 2, 1, 3};

std::vector<Shape> attended_shape(const Use& use) {
    const Shape& query = use.shape(0);
    const Shape& key = use.shape(1);
    use.check().that(
        query.size() == 4 && key.size() == 4 && key == use.shape(2) && query == Shape{key[0], key[1], query[2], key[3]},
        "Q, K and V of the shapes {}, {} and {} do not go together", query, key, use.shape(2));
    return {query};
}

/// Heads are read where a linear has left them, side by side in its rows, if they start on tiles.
std::pair<Stored, std::optional<std::uint32_t>> place_heads(Lowering& lowering, const Operand& x) {
    const Shape& shape = x.shape();
    if (shape[3] % kTileSide == 0 && lowering.storage_of(x)) {
        const auto found =
            lowering.find_columns(lowering.permute(x, kHeadsInRows), {shape[0], shape[2], shape[1] * shape[3]});
        if (found && found->second % kTileSide == 0) {
            return {found->first, found->second / kTileSide};
        }
    }
    return {lowering.place(x), std::nullopt};
}

/// The kernels broadcast a mask over batches, heads and queries, so a view that does so need not be written out.
Operand without_repeats(Lowering& lowering, Operand mask) {
    const auto axes = mask.view.axes_as(mask.shape());
    for (std::uint32_t axis = 0; axes && axis + 1 < mask.rank(); ++axis) {
        mask = (*axes)[axis].steps_by(0) ? lowering.narrow(mask, axis, 0, 1) : mask;
    }
    return mask;
}

std::vector<Operand> lower_attention(Lowering& lowering, Operands x, const Use& use) {
    const Shape& shape = use.shape(0);
    AttentionProblem problem{.heads = {{shape[1], shape[3]}},
                             .scale = static_cast<float>(use.number("scale")),
                             .approximate = use.flag("approximate"),
                             .precise = use.flag("precise")};
    std::vector<Stored> inputs;
    for (std::size_t index = 0; index < kMaskOperand; ++index) {
        std::tie(inputs.emplace_back(), problem.first_tiles.at(index)) = place_heads(lowering, *x[index]);
    }
    if (const std::optional<Operand>& mask = x[kMaskOperand]) {
        const Operand wide =
            without_repeats(lowering, lowering.expand(*mask, broadcast(use.check(), mask->shape(), {use.shape(1)[2]})));
        inputs.push_back(use.flag("level_mask")
                             ? place_levelled(lowering, use.check(), wide, lowering.arithmetic().activations)
                             : lowering.place(wide));
    }
    const auto planner = [=](const Sequence::Specs& specs, const Sequence::Specs& outputs, const Target& target) {
        AttentionProblem placed = problem;
        std::tie(placed.query, placed.key, placed.value) = std::tie(specs[0], specs[1], specs[2]);
        placed.mask = specs.size() > kMaskOperand ? std::optional(specs.back()) : std::nullopt;
        placed.memory = outputs.front().memory;
        return cached_plan(plan_attention, placed, target);
    };
    const Arrangement arrangement =
        shape[3] % kTileSide == 0 ? Arrangement{kHeadsInRows, 1, 2} : Arrangement::natural(4);
    const TensorSpec output = lowering.activation(arrangement.stored_shape(shape));
    return {lowering.result(lowering.add_step(std::move(inputs), {output}, planner).front(), shape, arrangement)};
}

}  // namespace

std::vector<Definition> define_attention() {
    return {{{"attention",
              "",
              {{"query"},
               {"key"},
               {"value"},
               {"mask", Kind::Tensor, kOptional},
               {"scale", Kind::Number},
               {"approximate", Kind::Flag, false},
               {"precise", Kind::Flag, false},
               {"level_mask", Kind::Flag, true}}},
             attended_shape,
             lower_attention}};
}

}  // namespace tilefuse::ops
