// Rows and elements at positions that are known at compile time, and the samples of a constant grid as such.
#pragma once

#include "graph/passes/passes.h"
#include "graph/passes/points.h"

namespace tilefuse::graph {

/// The shape of a *table*, which holds one number for each of so many points in full tiles.
Shape table_shape(std::size_t points);

/// For each of some points, a few rows of a matrix and their weights.
struct Taps {
    Taps(std::size_t points, std::uint32_t count);

    std::uint32_t count() const { return shape.front(); }
    std::size_t index_of(std::size_t point, std::size_t tap) const { return tap * shape[1] * kTileSide + point; }
    void set(std::size_t point, std::uint32_t tap, float position, float weight);
    /// `scales`, if any, are a stack of tables that is repeated along the taps.
    Value applied_to(Editor& graph, Value rows, MaybeValue scales = std::nullopt) const;

    std::uint32_t points;
    Shape shape;
    ops::Array::Values positions;
    ops::Array::Values weights;
};

/// Some elements of x by their row-major indices. A negative one gives zero.
Value taken(Editor& graph, Value x, const Shape& shape, const std::vector<std::int64_t>& indices);

inline constexpr std::uint32_t kCorners = 4;

/// Whether it is a bilinear `grid_sample` at a constant grid, which the functions below take.
bool has_fixed_grid(const Editor& graph, const Node& node);
/// Its image, as pixels by channels.
Value image_rows(Editor& graph, const Node& node);
/// Its pixels round some points of its grid.
Taps corners_of(const Editor& graph, const Node& node, const std::vector<std::uint32_t>& points);
/// The same for points of its result.
Taps corners_of(const Editor& graph, const Node& node, const Points& points);

}  // namespace tilefuse::graph
