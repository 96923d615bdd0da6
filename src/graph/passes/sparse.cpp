#include "graph/passes/sparse.h"

#include <algorithm>

namespace tilefuse::graph {
namespace {

using ops::Array;

constexpr int kMostDepth = 32;

}  // namespace

Shape with_extent(Shape shape, std::size_t axis, std::uint32_t extent) {
    shape[axis] = extent;
    return shape;
}

std::optional<std::size_t> summed_axis(const Editor& graph, const Node& node) {
    const ops::Use use = graph.use_of(node);
    const bool is_sum = node.operation == "sum" && use.has("dim") && use.numbers("dim").size() == 1;
    return is_sum ? std::optional(use.axis(use.integer("dim"), use.shape(0).size())) : std::nullopt;
}

MaybeValue Sparse::at(Value x, const std::optional<Points>& points, int depth) {
    if (!points || depth > kMostDepth) {
        return std::nullopt;
    }
    const auto known = std::ranges::find(made_[x], *points, &Made::points);
    if (known != made_[x].end()) {
        return known->matrix;
    }
    const Node* node = graph_[x].producer;
    const MaybeValue matrix = graph_[x].constant ? gathered(*graph_[x].constant, *points)
                              : node != nullptr  ? through(*node, *points, depth + 1)
                                                 : std::nullopt;
    if (matrix) {
        graph_[*matrix].type = graph_[x].type;
        if (Node* maker = graph_[*matrix].producer; maker != nullptr && node != nullptr) {
            maker->origins.insert(maker->origins.end(), node->origins.begin(), node->origins.end());
        }
    }
    return made_[x].emplace_back(Made{*points, matrix}).matrix;
}

std::optional<Blend> Sparse::as_blend(Value x, const Points& points, int depth) {
    const Node* node = depth < kMostDepth ? graph_[x].producer : nullptr;
    const Shape shape = graph_.shape(x);
    if (node != nullptr && node->operation == "reshape") {
        return as_blend(node->operand(0), points, depth + 1);
    }
    if (node != nullptr && has_fixed_grid(graph_, *node) && points.channel_axis(shape) == 1U) {
        return Blend{image_rows(graph_, *node), corners_of(graph_, *node, points)};
    }
    for (std::size_t side = 0; node != nullptr && node->operation == "mul" && side < 2; ++side) {
        const std::optional<Points> factor = of_operand(*node, side, points);
        const MaybeValue scales = factor && factor->channels == 1 ? at(node->operand(side), factor) : std::nullopt;
        if (auto blend = scales && has_all(*scales, *factor)
                             ? as_blend(node->operand(1 - side), *of_operand(*node, 1 - side, points), depth + 1)
                             : std::nullopt) {
            blend->scales = blend->scales ? graph_.add("mul", {blend->scales, scales}) : *scales;
            return blend;
        }
    }
    const MaybeValue rows = at(x, points);
    if (!rows || !has_all(*rows, points)) {
        return std::nullopt;
    }
    Blend blend{*rows, {points.offsets.size(), 1}};
    for (std::size_t point = 0; point < points.offsets.size(); ++point) {
        blend.taps.set(point, 0, static_cast<float>(point), 1);
    }
    return blend;
}

bool Sparse::has_all(Value matrix, const Points& points) const {
    return ops::element_count(graph_.shape(matrix)) == points.offsets.size() * points.channels;
}

std::optional<Points> Sparse::of_operand(const Node& node, std::size_t index, const Points& points) const {
    const Shape& shape = graph_.shape(node.result());
    return points.moved(shape, broadcast_strides(graph_.shape(node.operand(index)), shape.size()));
}

MaybeValue Sparse::gathered(const Array& array, const Points& points) {
    const bool varies = std::ranges::adjacent_find(points.offsets, std::not_equal_to()) != points.offsets.end();
    const auto rows = static_cast<std::uint32_t>(varies ? points.offsets.size() : 1);
    Array::Values values;
    for (const std::uint32_t offset : std::span(points.offsets).first(rows)) {
        for (std::uint32_t channel = 0; channel < points.channels; ++channel) {
            values.push_back(array.values()[offset + channel * points.stride]);
        }
    }
    return graph_.constant(
        {varies && points.channels == 1 ? table_shape(rows) : Shape{rows, points.channels}, std::move(values)});
}

Value Sparse::single_samples(const Node& node, const Points& points) {
    const Shape shape = graph_.shape(node.result());
    const Taps taps = corners_of(graph_, node, points);
    const Points channels = *points.moved(shape, {0, 1, 0, 0});
    Array::Values columns;
    for (std::uint32_t corner = 0; corner < kCorners; ++corner) {
        columns.insert(columns.end(), channels.offsets.begin(), channels.offsets.end());
    }
    const Value corners = graph_.add("take", {graph_.constant({taps.shape, taps.positions}),
                                              graph_.constant({taps.shape, columns}), image_rows(graph_, node)});
    return graph_.add("sum", {graph_.add("mul", {corners, graph_.constant({taps.shape, taps.weights})})}, {{"dim", 0}});
}

std::optional<Points> Sparse::taken_points(const Node& take, Points points) const {
    const Shape& sides = graph_.shape(take.operand(2));
    const std::optional<Array>& rows = graph_[take.operand(0)].constant;
    const std::optional<Array>& columns = graph_[take.operand(1)].constant;
    for (std::uint32_t& offset : points.offsets) {
        const double row = rows ? rows->values()[offset] : -1;
        const double column = columns ? columns->values()[offset] : -1;
        if (!(row >= 0 && row < sides[0] && column >= 0 && column < sides[1])) {
            return std::nullopt;
        }
        offset = static_cast<std::uint32_t>(row * sides[1] + column);
    }
    return points;
}

MaybeValue Sparse::through(const Node& node, const Points& points, int depth) {
    const Shape shape = graph_.shape(node.result());
    const bool is_table = points.channels == 1;
    if (node.operation == "reshape") {
        return at(node.operand(0), points, depth);
    }
    if (node.operation == "take" && is_table) {
        return at(node.operand(2), taken_points(node, points), depth);
    }
    if (has_fixed_grid(graph_, node) && (is_table || points.channel_axis(shape) == 1U)) {
        return is_table ? single_samples(node, points)
                        : corners_of(graph_, node, points).applied_to(graph_, image_rows(graph_, node));
    }
    if (const std::optional<std::size_t> axis = summed_axis(graph_, node); axis && is_table) {
        const Shape& terms = graph_.shape(node.operand(0));
        Points lines = *points.moved(with_extent(terms, *axis, 1), strides_of(terms));
        std::tie(lines.channels, lines.stride) = std::pair(terms[*axis], strides_of(terms)[*axis]);
        const MaybeValue matrix = at(node.operand(0), lines, depth);
        if (!matrix || lines.channels == 1 || !has_all(*matrix, lines)) {
            return lines.channels == 1 ? matrix : std::nullopt;
        }
        return reshaped(graph_, graph_.add("sum", {matrix}, {{"dim", 1}}), table_shape(lines.offsets.size()));
    }
    if (!ops::definition_of(node.operation).formula) {
        return std::nullopt;
    }
    std::vector<MaybeValue> operands;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
        const std::optional<Points> own = of_operand(node, index, points);
        const MaybeValue x = at(node.operand(index), own, depth);
        if (!x) {
            return std::nullopt;
        }
        const auto count = static_cast<std::uint32_t>(ops::element_count(graph_.shape(*x)));
        operands.emplace_back(own->channels == points.channels ? *x : reshaped(graph_, *x, {count, 1}));
    }
    return graph_.add(node.operation, operands, node.options);
}

}  // namespace tilefuse::graph
