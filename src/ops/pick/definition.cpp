// Single elements at positions that are known at compile time. Only graphs use it.
#include "ops/lowering/definition.h"

#include <cmath>

#include "ops/pick/plan.h"
#include "ops/resample/axis.h"

namespace tilefuse::ops {
namespace {

std::vector<Shape> taken_shape(const Use& use) {
    const Shape& matrix = use.shape(2);
    use.check().that(
        matrix.size() == 2 && std::max(matrix[0], matrix[1]) <= kMostPositions && use.shape(0) == use.shape(1),
        "it takes two tables of one shape and a matrix with sides of at most {}, not {}, {} and {}", kMostPositions,
        use.shape(0), use.shape(1), matrix);
    return same_shape(use);
}

std::vector<Operand> lower_take(Lowering& lowering, Operands x, const Use& use) {
    const Array rows = weight_of(lowering, *x[0], use);
    const Array columns = weight_of(lowering, *x[1], use);
    const Shape& sides = use.shape(2);
    const bool has_axes = lowering.storage_of(*x[2]) && x[2]->view.axes_as(sides) && !x[2]->view.has_absent();
    const Operand matrix = has_axes ? *x[2] : lowering.result(lowering.place(*x[2]));
    const std::vector<Offsets> axes = *matrix.view.axes_as(sides);
    const Stored source = *lowering.storage_of(matrix);
    use.check().tiled("the input", source.spec, {DataFormat::Float16_b, DataFormat::Float32});

    const Shape shape = lowering.arrangement_of(lowering.constant(rows)).stored_shape(rows.shape());
    const std::size_t width = TensorSpec{shape}.columns();
    const auto origin_of = [&, &downs = rows.values(), &acrosses = columns.values()](
                               std::uint32_t row, std::uint32_t column) -> std::optional<Picking::Origin> {
        const float down = downs[row * width + column];
        const float across = acrosses[row * width + column];
        if (down >= 0 && down < static_cast<float>(sides[0]) && across >= 0 && across < static_cast<float>(sides[1])) {
            return {{0, static_cast<std::uint32_t>(axes[0][static_cast<std::uint32_t>(down)] +
                                                   axes[1][static_cast<std::uint32_t>(across)])}};
        }
        return std::nullopt;
    };
    return {
        lowering.result(*add_picking(lowering, {"take", {source}, shape, origin_of}, INFINITY)).reshaped(rows.shape())};
}

}  // namespace

/// Each element of the result is `input[rows, columns]` at its place in the two tables, or zero if that is outside.
std::vector<Definition> define_pick() {
    return {{{"take", "", {{"rows", Kind::Weight}, {"columns", Kind::Weight}, {"input"}}},
             taken_shape,
             lower_take,
             {},
             Typing::Moves}};
}

}  // namespace tilefuse::ops
