#include "ops/resample/axis.h"

#include <algorithm>
#include <bit>

#include "ops/elementwise/plan.h"
#include "ops/resample/plan.h"

namespace tilefuse::ops {
namespace {

/// The matrix unit would cut a weight to TF32, so it is rounded to that.
std::uint32_t weight_bits(float weight, DataFormat format) {
    constexpr std::uint32_t kLastBit = 1U << 13;
    const auto bits = std::bit_cast<std::uint32_t>(weight);
    return format == DataFormat::Float32 ? bits : (bits + kLastBit / 2) & ~(kLastBit - 1);
}

/// Fills in the sizes of a resampling that has its table.
Operand resample_axis(Lowering& lowering, const Operand& x, const Along& along, std::uint32_t count,
                      Resampling resampling) {
    const auto& [arrangement, axis] = along;
    const Stored source = lowering.place(x, arrangement);
    Shape shape = x.shape();
    resampling.source_length = resampling.source_positions = shape[axis];
    resampling.positions = shape[axis] = count;
    const std::size_t place = place_of(arrangement, axis);
    const bool is_in_stack = place < arrangement.first_row;
    for (std::size_t at = place + 1; at < (is_in_stack ? arrangement.first_row : arrangement.first_column); ++at) {
        resampling.inner *= shape[arrangement.order[at]];
    }
    if (is_in_stack) {
        resampling.inner *= round_up(source.spec.rows(), kTileSide);
    } else if (source.spec.batches() > 1) {
        resampling.positions = round_up(count, kTileSide);
        resampling.source_positions = round_up(resampling.source_positions, kTileSide);
    }
    return lowering.result(add_resampling(lowering, source, arrangement.stored_shape(shape), resampling), shape,
                           arrangement);
}

}  // namespace

std::size_t place_of(const Arrangement& arrangement, std::uint32_t axis) {
    return std::ranges::find(arrangement.order, axis) - arrangement.order.begin();
}

Along::Along(Arrangement start, const Shape& shape, std::uint32_t axis) : arrangement(std::move(start)), axis(axis) {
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
        // The padding between matrices would make its steps uneven.
        arrangement.first_row = 0;
    }
}

Operand add_blend(Lowering& lowering, const std::string& name, const Operand& x, const Along& along, const Taps& taps) {
    using contract::resample::Entry;
    Resampling resampling{name};
    for (const std::vector<Tap>& own : taps) {
        resampling.taps = std::max(resampling.taps, static_cast<std::uint32_t>(own.size()));
    }
    resampling.entries.resize(taps.size() * resampling.taps, {Entry::kZeros, 0});
    for (std::size_t position = 0; position < taps.size(); ++position) {
        std::ranges::transform(taps[position], &resampling.entries[position * resampling.taps], [&](Tap tap) {
            return Entry{tap.position, resampling.taps > 1 ? weight_bits(tap.weight, lowering.format_of(x)) : 0};
        });
    }
    return resample_axis(lowering, x, along, static_cast<std::uint32_t>(taps.size()), std::move(resampling));
}

Operand as_table(Lowering& lowering, const Operand& values) {
    const auto count = static_cast<std::uint32_t>(element_count(values.shape()));
    const std::uint32_t rows = ceil_div(count, kTileSide);
    Operand exact = converted(lowering, values, DataFormat::Float32).reshaped({count});
    // The start of a table is one, as nothing reads past the count.
    if (const std::optional<Stored> stored = lowering.storage_of(exact);
        stored && stored->spec.shape == Shape{rows, kTileSide} &&
        exact.view.axes_as({count}) == std::vector{Offsets(count, 0, 1)}) {
        return lowering.result(*stored);
    }
    exact = count % kTileSide != 0 ? lowering.with_margin(exact, 0, rows * kTileSide) : exact;
    return lowering.result(lowering.place(exact.reshaped({rows, kTileSide})));
}

Operand add_lookup(Lowering& lowering, const std::string& name, const Operand& x, const Along& along,
                   std::uint32_t count, const Operand& positions, const std::optional<Operand>& weights) {
    Resampling resampling{.name = name, .tables = {lowering.place(positions)}};
    if (weights) {
        resampling.tables.push_back(lowering.place(*weights));
        resampling.taps = weights->shape().front();
    }
    return resample_axis(lowering, x, along, count, std::move(resampling));
}

}  // namespace tilefuse::ops
