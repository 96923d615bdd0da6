// Weighted sums of a matrix's rows, by a table that is known at compile time. Only the graph's passes use it.
#include "ops/lowering/definition.h"

#include "ops/resample/axis.h"

namespace tilefuse::ops {
namespace {

std::vector<Shape> blended_shape(const Use& use) {
    const Shape& rows = use.shape(0);
    const Shape& table = use.shape(1);
    use.check().that(rows.size() == 2 && rows[0] <= kMostPositions && table.size() == 2 && table == use.shape(2),
                     "it takes a matrix of at most {} rows and two tables of one shape, not {}, {} and {}",
                     kMostPositions, rows, table, use.shape(2));
    return {{table[0], rows[1]}};
}

std::vector<Operand> lower_blend(Lowering& lowering, Operands x, const Use& use) {
    const Array positions = weight_of(lowering, *x[1], use);
    const Array weights = weight_of(lowering, *x[2], use);
    Taps taps(positions.shape()[0]);
    for (std::size_t index = 0; index < positions.size(); ++index) {
        const float position = positions.values()[index];
        use.check().that(position >= 0 && position < static_cast<float>(use.shape(0)[0]), "there is no row {}",
                         position);
        if (const float weight = weights.values()[index]; weight != 0) {
            taps[index / positions.shape()[1]].push_back({static_cast<std::uint32_t>(position), weight});
        }
    }
    // Single taps would be copied, whatever their weights.
    taps.front().resize(std::max<std::size_t>(taps.front().size(), 2), {0, 0});
    return {add_blend(lowering, "blend", *x[0], Along(Arrangement::natural(2), x[0]->shape(), 0), taps)};
}

}  // namespace

/// Row i of the result is the sum over j of `weights[i, j]` times the input's row `positions[i, j]`.
std::vector<Definition> define_blend() {
    return {{{"blend", "", {{"input"}, {"positions", Kind::Weight}, {"weights", Kind::Weight}}},
             blended_shape,
             lower_blend}};
}

}  // namespace tilefuse::ops
