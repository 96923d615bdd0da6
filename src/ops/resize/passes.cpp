#include "ops/resize/passes.h"

#include <algorithm>

namespace tilefuse::ops {
namespace {

struct Pass {
    std::uint32_t axis = 0;
    Taps taps;
};

bool changes_nothing(const Taps& taps, std::uint32_t input) {
    std::uint32_t next = 0;
    return taps.size() == input && std::ranges::all_of(taps, [&](const std::vector<Tap>& own) {
               return own.size() == 1 && own.front().position == next++;
           });
}

/// The arrangement to start from. One that is still on the host goes to the device as convolutions read it, unless
/// its channels would leave most of a tile empty.
Arrangement first_arrangement(const Lowering& lowering, const Operand& x, const std::vector<Pass>& passes,
                              bool as_planes) {
    if (const auto stored = lowering.storage_of(x);
        as_planes && stored && stored->spec.columns() <= kTileSide && stored->spec.columns() % x.shape()[1] == 0) {
        // Turned over, so that the last pass leaves them upright.
        return {{0, 1, 3, 2}, 2, 3};
    }
    if (lowering.storage_of(x) || x.rank() < 3 || x.shape()[1] < kFaceSide || passes.front().axis < 2) {
        return lowering.arrangement_of(x);
    }
    Arrangement pixels{Arrangement::natural(x.rank()).order, 0, x.rank() - 1};
    std::rotate(pixels.order.begin() + 1, pixels.order.begin() + 2, pixels.order.end());
    return pixels;
}

/// Rows are copied one by one along the innermost axis, and turned over for the columns, so that is done while the
/// tensor is at its smallest: last of the axes that shrink, and first of those that grow.
void put_in_order(std::vector<Pass>& passes, const Shape& shape, const Arrangement& arrangement) {
    std::ranges::sort(passes, {}, [&](const Pass& pass) {
        const auto place = static_cast<std::int64_t>(place_of(arrangement, pass.axis));
        const bool grows = pass.taps.size() > shape[pass.axis];
        // Columns come last in any case, as another axis would have to be turned back.
        return std::tuple(place >= arrangement.first_column, grows, grows ? -place : place);
    });
}

Operand with_fill(Lowering& lowering, const Operand& x, const Pass& pass, float fill) {
    std::vector<std::int64_t> indices;
    for (const std::vector<Tap>& taps : pass.taps) {
        indices.push_back(taps.empty() ? -1 : std::ssize(indices));
    }
    return std::ranges::count(indices, -1) > 0 ? lowering.select(x, pass.axis, indices, fill) : x;
}

}  // namespace

Operand add_resize(Lowering& lowering, const std::string& name, Operand x, const std::vector<AxisResize>& axes,
                   float fill, bool as_planes) {
    std::vector<Pass> passes;
    for (std::uint32_t index = 0; index < axes.size(); ++index) {
        if (Taps taps = taps_of(axes[index]); !changes_nothing(taps, axes[index].input)) {
            passes.push_back({x.rank() - static_cast<std::uint32_t>(axes.size()) + index, std::move(taps)});
        }
    }
    if (passes.empty()) {
        return x;
    }
    Arrangement arrangement = first_arrangement(lowering, x, passes, as_planes);
    put_in_order(passes, x.shape(), arrangement);
    for (const Pass& pass : passes) {
        const Along along(arrangement, x.shape(), pass.axis);
        x = add_blend(lowering, name, x, along, pass.taps);
        arrangement = along.arrangement;
    }
    for (const Pass& pass : passes) {
        x = fill != 0 ? with_fill(lowering, x, pass, fill) : x;
    }
    return x;
}

}  // namespace tilefuse::ops
