#include "ops/resize/passes.h"

#include <algorithm>
#include <bit>

#include "ops/resample/plan.h"

namespace tilefuse::ops {
namespace {

using contract::resample::Entry;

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

std::size_t place_of(const Arrangement& arrangement, std::uint32_t axis) {
    return std::ranges::find(arrangement.order, axis) - arrangement.order.begin();
}

/// The arrangement to start from. One that is still on the host goes to the device as convolutions read it, unless
/// its channels would leave most of a tile empty.
Arrangement first_arrangement(const Lowering& lowering, const Operand& x, const std::vector<Pass>& passes) {
    if (lowering.storage_of(x) || x.rank() < 3 || x.shape()[1] < kFaceSide || passes.front().axis < 2) {
        return lowering.arrangement_of(x);
    }
    Arrangement pixels{Arrangement::natural(x.rank()).order, 0, x.rank() - 1};
    std::rotate(pixels.order.begin() + 1, pixels.order.begin() + 2, pixels.order.end());
    return pixels;
}

/// The closest arrangement in which a step along the axis is the same number of rows everywhere.
Arrangement with_axis_in_rows(Arrangement arrangement, const Shape& shape, std::uint32_t axis) {
    Axes& order = arrangement.order;
    if (place_of(arrangement, axis) >= arrangement.first_column) {
        // The innermost of the other long axes becomes the columns, so that whole tiles are turned over.
        std::erase(order, axis);
        const auto other = std::find_if(order.rbegin(), order.rend(), [&](std::uint32_t at) { return shape[at] > 1; });
        const bool has_other = other != order.rend();
        std::rotate(order.rbegin(), has_other ? other : order.rbegin(), has_other ? other + 1 : order.rbegin());
        arrangement.first_column = static_cast<std::uint32_t>(order.size()) + (has_other ? 0 : 1);
        arrangement.first_row = arrangement.first_column - 1;
        order.insert(order.begin() + arrangement.first_row, axis);
    } else if (place_of(arrangement, axis) >= arrangement.first_row &&
               TensorSpec{arrangement.stored_shape(shape)}.rows() != shape[axis]) {
        arrangement.first_row = 0;
    }
    return arrangement;
}

/// The matrix unit would cut a weight to TF32, so it is rounded to that.
std::uint32_t weight_bits(float weight, DataFormat format) {
    constexpr std::uint32_t kLastBit = 1U << 13;
    const auto bits = std::bit_cast<std::uint32_t>(weight);
    return format == DataFormat::Float32 ? bits : (bits + kLastBit / 2) & ~(kLastBit - 1);
}

Operand add_pass(Lowering& lowering, const std::string& name, const Operand& x, const Arrangement& arrangement,
                 const Pass& pass) {
    const Stored source = lowering.place(x, arrangement);
    Shape shape = x.shape();
    Resampling resampling{.name = name, .source_positions = shape[pass.axis]};
    auto positions = shape[pass.axis] = static_cast<std::uint32_t>(pass.taps.size());
    const std::size_t place = place_of(arrangement, pass.axis);
    const bool is_in_stack = place < arrangement.first_row;
    for (std::size_t at = place + 1; at < (is_in_stack ? arrangement.first_row : arrangement.first_column); ++at) {
        resampling.inner *= shape[arrangement.order[at]];
    }
    if (is_in_stack) {
        resampling.inner *= round_up(source.spec.rows(), kTileSide);
    } else if (source.spec.batches() > 1) {
        positions = round_up(positions, kTileSide);
        resampling.source_positions = round_up(resampling.source_positions, kTileSide);
    }
    for (const std::vector<Tap>& taps : pass.taps) {
        resampling.taps = std::max(resampling.taps, static_cast<std::uint32_t>(taps.size()));
    }
    resampling.entries.resize(std::size_t{positions} * resampling.taps, {Entry::kZeros, 0});
    for (std::size_t position = 0; position < pass.taps.size(); ++position) {
        std::ranges::transform(pass.taps[position], &resampling.entries[position * resampling.taps], [&](Tap tap) {
            return Entry{tap.position, resampling.taps > 1 ? weight_bits(tap.weight, source.spec.format) : 0};
        });
    }
    return lowering.result(add_resampling(lowering, source, arrangement.stored_shape(shape), resampling), shape,
                           arrangement);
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
                   float fill) {
    std::vector<Pass> passes;
    for (std::uint32_t index = 0; index < axes.size(); ++index) {
        if (Taps taps = taps_of(axes[index]); !changes_nothing(taps, axes[index].input)) {
            passes.push_back({x.rank() - static_cast<std::uint32_t>(axes.size()) + index, std::move(taps)});
        }
    }
    if (passes.empty()) {
        return x;
    }
    Arrangement arrangement = first_arrangement(lowering, x, passes);
    put_in_order(passes, x.shape(), arrangement);
    for (const Pass& pass : passes) {
        arrangement = with_axis_in_rows(arrangement, x.shape(), pass.axis);
        x = add_pass(lowering, name, x, arrangement, pass);
    }
    for (const Pass& pass : passes) {
        x = fill != 0 ? with_fill(lowering, x, pass, fill) : x;
    }
    return x;
}

}  // namespace tilefuse::ops
