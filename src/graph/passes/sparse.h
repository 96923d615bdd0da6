// Values at some of their points only, where they are made from fixed samples and constants.
#pragma once

#include <map>

#include "graph/passes/taps.h"

namespace tilefuse::graph {

Shape with_extent(Shape shape, std::size_t axis, std::uint32_t extent);
/// If the node is a sum over one axis.
std::optional<std::size_t> summed_axis(const Editor& graph, const Node& node);

/// A value's rows at some points, as weighted sums of a matrix's rows that are each scaled by a number.
struct Blend {
    Value matrix;
    Taps taps;
    MaybeValue scales = std::nullopt;  ///< a table
};

/// The points fill whole tiles of a table.
class Sparse {
public:
    explicit Sparse(Editor& graph) : graph_(graph) {}

    /// A matrix with a row for each point, or a table if there is one channel. Either has one row if all would be
    /// equal.
    MaybeValue at(Value x, const std::optional<Points>& points, int depth = 0);
    /// For points of several channels. Samples, and factors that are the same for all channels, are left to the blend.
    std::optional<Blend> as_blend(Value x, const Points& points, int depth = 0);
    bool has_all(Value matrix, const Points& points) const;

private:
    struct Made {
        Points points;
        MaybeValue matrix;
    };

    std::optional<Points> of_operand(const Node& node, std::size_t index, const Points& points) const;
    MaybeValue gathered(const ops::Array& array, const Points& points);
    /// Of a `grid_sample`, each in a channel of its own.
    Value single_samples(const Node& node, const Points& points);
    /// Nothing if a point is outside its input.
    std::optional<Points> taken_points(const Node& take, Points points) const;
    MaybeValue through(const Node& node, const Points& points, int depth);

    Editor& graph_;
    std::map<Value, std::vector<Made>> made_;
};

}  // namespace tilefuse::graph
