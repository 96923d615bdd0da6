// Choosing an arrangement for an operand, and getting its elements there.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ops/lowering/lowering.h"
#include "ops/rearrange/tile_map.h"

namespace tilefuse::ops {
namespace {

/// Of the axes from `first` up to `end` in an order.
std::uint32_t extent_of(const Shape& shape, const Axes& order, std::size_t first, std::size_t end) {
    std::uint32_t extent = 1;
    for (std::size_t place = first; place < end; ++place) {
        extent *= shape[order[place]];
    }
    return extent;
}

/// All rows of all matrices, and the columns.
Shape as_one_matrix(const Shape& shape) {
    const TensorSpec spec{shape};
    return {spec.batches() * spec.rows(), spec.columns()};
}

/// Rows that fill their tiles. A stack of sequences keeps a matrix for each, as attention will need it so.
std::uint32_t first_row_for(const Shape& shape, const Arrangement& arrangement) {
    const std::uint32_t last_row = std::max(arrangement.first_column, 1U) - 1;
    return shape.size() == 3 && shape[arrangement.order[last_row]] >= kTileSide ? last_row : 0;
}

}  // namespace

Arrangement Arrangement::natural(std::uint32_t rank) {
    Arrangement arrangement{Axes(rank), std::max(rank, 2U) - 2, std::max(rank, 1U) - 1};
    std::iota(arrangement.order.begin(), arrangement.order.end(), 0);
    return arrangement;
}

Shape Arrangement::stored_shape(const Shape& shape) const {
    if (shape.size() <= TensorSpec::kMaxRank && *this == natural(static_cast<std::uint32_t>(shape.size()))) {
        return shape;
    }
    return {extent_of(shape, order, 0, first_row), extent_of(shape, order, first_row, first_column),
            extent_of(shape, order, first_column, order.size())};
}

Arrangement Lowering::arrangement_of(const Operand& x) const {
    const Shape& shape = x.shape();
    Arrangement arrangement = Arrangement::natural(x.rank());
    const std::optional<Stored> stored = storage_of(x);
    if (stored && stored->spec.shape == shape && x.view == View(shape)) {
        return arrangement;
    }
    Axes& order = arrangement.order;
    const auto axes = stored ? x.view.axes_as(shape) : std::nullopt;
    // Axes along which nothing changes go first.
    const auto step_of = [&](std::uint32_t axis) -> std::int64_t {
        const std::int64_t step = axes ? std::abs((*axes)[axis].step()) : shape[axis] > 1;
        return step == 0 ? INT64_MAX : step;
    };
    std::ranges::stable_sort(order, std::greater(), step_of);
    if (!axes) {
        arrangement.first_row = first_row_for(shape, arrangement);
        return arrangement;
    }
    const auto first_below = [&](std::int64_t limit) {
        const auto found = std::ranges::find_if(order, [&](std::uint32_t axis) { return step_of(axis) < limit; });
        return static_cast<std::uint32_t>(found - order.begin());
    };
    const TensorSpec& spec = stored->spec;
    arrangement.first_column = first_below(spec.columns());
    arrangement.first_row = first_below(std::int64_t{spec.columns()} * spec.rows());
    Operand ordered = x;
    ordered.view.factors = *axes;
    for (std::size_t place = 0; place < order.size(); ++place) {
        ordered.view.factors[place] = (*axes)[order[place]];
    }
    const auto tiles = find_tiles(*this, ordered, arrangement.stored_shape(shape));
    if ((!tiles || tiles->is_turned) && !find_columns(ordered, arrangement.stored_shape(shape))) {
        // It has to be copied anyway, so it gets a plain arrangement.
        arrangement.first_column = std::max(x.rank(), 1U) - 1;
        arrangement.first_row = first_row_for(shape, arrangement);
    }
    return arrangement;
}

Arrangement Lowering::arrangement_like(const Operand& x, const Shape& shape) const {
    Arrangement arrangement = arrangement_of(x);
    if (shape.size() > 3 && arrangement == Arrangement::natural(x.rank())) {
        return arrangement;
    }
    // Only the longer axes of x have an order. The others take their places as in a plain tensor.
    Axes longer = arrangement.order;
    std::erase_if(longer, [&](std::uint32_t axis) { return x.shape()[axis] == 1; });
    const bool is_one_column = arrangement.first_column == x.rank();
    auto next = longer.begin();
    for (std::uint32_t axis = 0; axis < x.rank(); ++axis) {
        arrangement.order[axis] = x.shape()[axis] == 1 ? axis : *next++;
    }
    if (!is_one_column && !longer.empty()) {
        std::erase(arrangement.order, longer.back());
        arrangement.order.push_back(longer.back());
    }
    arrangement.first_column = x.rank() - 1;
    arrangement.first_row = first_row_for(shape, arrangement);
    return arrangement;
}

Arrangement Lowering::rows_along(const Operand& x, std::uint32_t axis) const {
    const Arrangement own = arrangement_of(x);
    const Shape own_shape = own.stored_shape(x.shape());
    Arrangement arrangement = own;
    std::erase(arrangement.order, axis);
    arrangement.order.push_back(axis);
    arrangement.first_column = x.rank() - 1;
    // Where only axes of extent 1 have moved, the matrices stay what they are. Not so many nearly empty ones that the
    // shape does not call for, as a reduction leaves them.
    const bool is_sparse = own != Arrangement::natural(x.rank()) && TensorSpec{own_shape}.batches() >= kTileSide &&
                           TensorSpec{own_shape}.rows() < kFaceSide / 2;
    for (arrangement.first_row = arrangement.first_column + 1; !is_sparse && arrangement.first_row-- > 0;) {
        const TensorSpec spec{arrangement.stored_shape(x.shape())};
        if (spec.rows() == TensorSpec{own_shape}.rows() && spec.columns() == TensorSpec{own_shape}.columns()) {
            return own.order == arrangement.order && own.first_column == arrangement.first_column ? own : arrangement;
        }
    }
    arrangement.first_row = first_row_for(x.shape(), arrangement);
    return arrangement;
}

std::optional<std::pair<Stored, std::uint32_t>> Lowering::find_columns(const Operand& x, const Shape& shape) const {
    std::optional<Stored> stored = storage_of(x);
    if (!stored) {
        return std::nullopt;
    }
    const TensorSpec wanted{shape};
    const Shape matrix = as_one_matrix(shape);
    const auto [rows, columns] = std::pair(as_one_matrix(stored->spec.shape).front(), stored->spec.columns());
    const bool has_same_pages = stored->spec.rows() == wanted.rows() ||
                                (stored->spec.rows() % kTileSide == 0 && wanted.rows() % kTileSide == 0);
    if (matrix.front() != rows || !has_same_pages) {
        return std::nullopt;
    }
    const auto axes = x.view.axes_as(matrix);
    if (!axes || !axes->front().steps_by(columns) || !axes->back().steps_by(1)) {
        return std::nullopt;
    }
    const std::int64_t first = axes->front()[0] + axes->back()[0];
    if (first + wanted.columns() > columns) {
        return std::nullopt;
    }
    stored->spec.shape = shape;
    if (!shape.empty()) {
        stored->spec.shape.back() = columns;
    }
    return {{*stored, static_cast<std::uint32_t>(first)}};
}

Stored Lowering::place(const Operand& x, const Arrangement& arrangement) {
    const Shape shape = arrangement.stored_shape(x.shape());
    const Operand ordered = permute(x, arrangement.order);
    if (const auto own = storage_of(ordered); own && own->spec.shape == shape && ordered.view == View(shape)) {
        return *own;
    }
    if (const auto found = find_columns(ordered, shape);
        found && storage_of(ordered)->spec.columns() == TensorSpec{shape}.columns()) {
        return found->first;
    }
    for (const Placed& placed : sources_[ordered.source].placements) {
        if (placed.shape == shape && placed.view == ordered.view) {
            return placed.stored;
        }
    }
    Stored stored = place_anew(ordered, shape);
    sources_[ordered.source].placements.push_back({shape, ordered.view, stored});
    return stored;
}

Stored Lowering::place_anew(const Operand& x, const Shape& shape) {
    const TensorSpec spec{shape, format_of(x), format_of(x) == DataFormat::UInt8 ? Layout::RowMajor : Layout::Tile};
    if (const std::optional<Array> values = values_of(x)) {
        return upload(spec, *values);
    }
    const auto* input = std::get_if<HostInput>(&sources_[x.source].origin);
    if (input != nullptr && x.view.is_permutation_of(element_count(input->shape))) {
        spec.validate(target_.board);
        std::vector<View> views = input->margins;
        views.push_back(x.view);
        return add_tensor({.spec = spec, .input = input->number, .views = std::move(views)});
    }
    return gather({x}, shape);
}

Operand Lowering::on_device(const Operand& x) {
    if (storage_of(x)) {
        return x;
    }
    // The source goes there whole and in order, so that the view's offsets still hold.
    const auto& origin = sources_[x.source].origin;
    const auto* array = std::get_if<Array>(&origin);
    const Operand whole{x.source, View(array != nullptr ? array->shape() : std::get<HostInput>(origin).shape)};
    // A long list of a few columns, as of points, goes with several of its rows side by side.
    constexpr std::uint32_t kFewColumns = 4;
    constexpr std::uint32_t kManyRows = 1 << 13;
    if (const Shape matrix = as_one_matrix(whole.shape()); matrix[1] <= kFewColumns && matrix[0] >= kManyRows) {
        const std::uint32_t joined = std::gcd(matrix[0], kTileSide);
        return {result(place(whole.reshaped({matrix[0] / joined, matrix[1] * joined}))).source, x.view};
    }
    return {result(place(whole, arrangement_of(whole))).source, x.view};
}

Stored Lowering::copy(const Operand& x, const Arrangement& arrangement) { return overlay({x}, arrangement); }

Stored Lowering::overlay(const std::vector<Operand>& parts, const Arrangement& arrangement) {
    std::vector<Operand> ordered;
    ordered.reserve(parts.size());
    for (const Operand& part : parts) {
        ordered.push_back(permute(part, arrangement.order));
    }
    return gather(ordered, arrangement.stored_shape(parts.front().shape()));
}

Stored Lowering::gather(const std::vector<Operand>& parts, const Shape& shape) {
    std::vector<Selection> selections;
    for (const Operand& part : parts) {
        const Operand matrix = regrouped(on_device(part), as_one_matrix(shape));
        selections.push_back({*storage_of(matrix), matrix.view.factors.front(), matrix.view.factors.back()});
    }
    return add_rearrangement(*this, selections, shape, parts.front().view.fill);
}

}  // namespace tilefuse::ops
