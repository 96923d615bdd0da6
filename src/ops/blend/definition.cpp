// Weighted sums of a matrix's rows, at positions that are known at compile time. Only the graph's passes use it.
#include "ops/lowering/definition.h"

#include "ops/blend/plan.h"
#include "ops/elementwise/plan.h"
#include "ops/resample/axis.h"

namespace tilefuse::ops {
namespace {

std::vector<Shape> blended_shape(const Use& use) {
    const Shape& matrix = use.shape(0);
    const Shape& table = use.shape(1);
    const std::uint32_t rows = use.count("rows");
    use.check().that(matrix.size() == 2 && matrix[0] <= kMostPositions && !table.empty() && table == use.shape(2) &&
                         table == Shape{table.front(), round_up(rows, kTileElements) / kTileSide, kTileSide},
                     "it takes a matrix of at most {} rows and two tables for {} rows, not {}, {} and {}",
                     kMostPositions, rows, matrix, table, use.shape(2));
    return {{rows, matrix[1]}};
}

Taps taps_of(const Array& positions, const Array& weights, std::uint32_t rows) {
    Taps taps(round_up(rows, kTileElements));
    for (std::size_t index = 0; index < positions.size(); ++index) {
        if (const float position = positions.values()[index]; position >= 0) {
            taps[index % taps.size()].push_back({static_cast<std::uint32_t>(position), weights.values()[index]});
        }
    }
    taps.resize(rows);
    // Single taps would be copied, whatever their weights.
    taps.front().resize(std::max<std::size_t>(taps.front().size(), 2), {0, 0});
    return taps;
}

std::vector<Operand> lower_blend(Lowering& lowering, Operands x, const Use& use) {
    const Array positions = weight_of(lowering, *x[1], use);
    for (const float position : positions.values()) {
        use.check().that(position < static_cast<float>(use.shape(0)[0]), "there is no row {}", position);
    }
    const std::uint32_t rows = use.count("rows");
    const std::uint32_t taps = positions.shape().front();
    const DataFormat format = lowering.format_of(*x[0]);
    if (format == DataFormat::Float16_b && taps <= kMostBlendedTaps) {
        const Stored weights = lowering.place(converted(lowering, *x[2], format));
        return {lowering.result(add_blending(lowering, lowering.place(*x[0]), positions, weights, rows))};
    }
    const Along along(Arrangement::natural(2), x[0]->shape(), 0);
    if (const std::optional<Array> weights = lowering.values_of(*x[2])) {
        return {add_blend(lowering, "blend", *x[0], along, taps_of(positions, *weights, rows))};
    }
    const auto as_lookup = [&](const Operand& table) {
        return lowering.with_margin(converted(lowering, table, DataFormat::Float32), 0, round_up(taps, 2U));
    };
    return {add_lookup(lowering, "blend", *x[0], along, rows, as_lookup(*x[1]), as_lookup(*x[2]))};
}

}  // namespace

/// Both tables are a stack of matrices that are 32 wide, one for each tap, with the rows in whole tiles. Row i of the
/// result is the sum over the taps of their weight i times the input's row at their position i. A negative position is
/// no tap, and has a weight of zero.
std::vector<Definition> define_blend() {
    return {{{"blend", "", {{"input"}, {"positions", Kind::Weight}, {"weights"}, {"rows", Kind::Integer}}},
             blended_shape,
             lower_blend}};
}

}  // namespace tilefuse::ops
