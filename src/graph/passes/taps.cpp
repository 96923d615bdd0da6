#include "graph/passes/taps.h"

#include <algorithm>
#include <cmath>

#include "ops/resample/axis.h"

namespace tilefuse::graph {

using ops::Array;

Shape table_shape(std::size_t points) {
    return {round_up<std::uint32_t>(points, kTileElements) / kTileSide, kTileSide};
}

Taps::Taps(std::size_t points, std::uint32_t count)
    : points(static_cast<std::uint32_t>(points)),
      shape{count, table_shape(points).front(), kTileSide},
      positions(ops::element_count(shape), -1),
      weights(positions.size()) {}

void Taps::set(std::size_t point, std::uint32_t tap, float position, float weight) {
    positions[index_of(point, tap)] = weight != 0 ? position : -1;
    weights[index_of(point, tap)] = weight;
}

Value Taps::applied_to(Editor& graph, Value rows, MaybeValue scales) const {
    const std::uint32_t tables = scales ? graph.shape(*scales).front() : 1;
    const Value own = graph.constant({{count() / tables, tables, shape[1], kTileSide}, weights});
    const Value all = reshaped(graph, scales ? graph.add("mul", {scales, own}) : own, shape);
    return graph.add("blend", {rows, graph.constant({shape, positions}), all}, {{"rows", points}});
}

Value taken(Editor& graph, Value x, const Shape& shape, const std::vector<std::int64_t>& indices) {
    const auto count = static_cast<std::uint32_t>(ops::element_count(graph.shape(x)));
    const std::uint32_t width = graph.shape(x).empty() ? 1 : graph.shape(x).back();
    Array::Values rows;
    Array::Values columns;
    for (const std::int64_t index : indices) {
        const std::int64_t row = index < 0 ? -1 : index / width;
        rows.push_back(static_cast<float>(row));
        columns.push_back(static_cast<float>(index % width));
    }
    return graph.add("take", {graph.constant({shape, std::move(rows)}), graph.constant({shape, std::move(columns)}),
                              reshaped(graph, x, {count / width, width})});
}

bool has_fixed_grid(const Editor& graph, const Node& node) {
    if (node.operation != "grid_sample" || !graph[node.operand(1)].constant) {
        return false;
    }
    const ops::Use use = graph.use_of(node);
    return use.get<std::string>("mode", "a word") == "bilinear" &&
           use.get<std::string>("padding_mode", "a word") != "reflection" &&
           std::ranges::all_of(graph[node.operand(1)].constant->values(), [](float at) { return std::isfinite(at); });
}

Value image_rows(Editor& graph, const Node& node) {
    const Shape image = graph.shape(node.operand(0));
    return reshaped(graph, graph.add("permute", {node.operand(0)}, {{"dims", {0, 2, 3, 1}}}),
                    {image[0] * image[2] * image[3], image[1]});
}

Taps corners_of(const Editor& graph, const Node& node, const std::vector<std::uint32_t>& points) {
    const ops::Use use = graph.use_of(node);
    const Shape& image = use.shape(0);
    const Array::Values& grid = graph[node.operand(1)].constant->values();
    const bool is_aligned = use.has("align_corners") && use.flag("align_corners");
    const bool has_border = use.get<std::string>("padding_mode", "a word") == "border";
    // Along one side: the pixel before or after a coordinate, and its weight.
    const auto neighbour = [&](float coordinate, std::uint32_t pixels, std::uint32_t is_after) {
        const auto last = static_cast<float>(pixels - 1);
        float at = is_aligned ? (coordinate + 1) / 2 * last : ((coordinate + 1) * (last + 1) - 1) / 2;
        at = has_border ? std::clamp(at, 0.0F, last) : at;
        const float pixel = std::floor(at) + static_cast<float>(is_after);
        return pixel >= 0 && pixel <= last ? ops::Tap{static_cast<std::uint32_t>(pixel), 1 - std::abs(at - pixel)}
                                           : ops::Tap{0, 0};
    };
    Taps taps(points.size(), kCorners);
    for (std::size_t row = 0; row < points.size(); ++row) {
        const std::size_t point = points[row];
        const std::size_t own_image = point / (grid.size() / 2 / image[0]);
        for (std::uint32_t corner = 0; corner < kCorners; ++corner) {
            const ops::Tap x = neighbour(grid[2 * point], image[3], corner % 2);
            const ops::Tap y = neighbour(grid[2 * point + 1], image[2], corner / 2);
            const std::size_t pixel = (own_image * image[2] + y.position) * image[3] + x.position;
            taps.set(row, corner, static_cast<float>(pixel), x.weight * y.weight);
        }
    }
    return taps;
}

Taps corners_of(const Editor& graph, const Node& node, const Points& points) {
    const Shape& shape = graph.shape(node.result());
    return corners_of(graph, node, points.moved(shape, {shape[2] * shape[3], 0, shape[3], 1})->offsets);
}

}  // namespace tilefuse::graph
