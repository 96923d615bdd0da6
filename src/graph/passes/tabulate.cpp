// A lift from cameras to the ground samples each image at every cell of the ground, masks the cells that the camera
// cannot see, and sums over the cameras. With a fixed calibration the grid and the mask are constants, and most of the
// mask is zero. So the samples, and all that is computed from them, are made only at the points that count.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "graph/passes/passes.h"
#include "graph/passes/points.h"
#include "ops/resample/axis.h"

namespace tilefuse::graph {
namespace {

using ops::Array;

constexpr int kMostDepth = 32;
constexpr std::uint32_t kCorners = 4;

/// The operands of `blend`. A weight of zero is no tap.
struct Table {
    Table(std::size_t rows, std::uint32_t taps)
        : shape{static_cast<std::uint32_t>(rows), taps}, positions(rows * taps), weights(rows * taps) {}

    void set(std::size_t row, std::uint32_t tap, std::size_t position, float weight) {
        positions[row * shape[1] + tap] = static_cast<float>(position);
        weights[row * shape[1] + tap] = weight;
    }

    Value applied_to(Editor& graph, Value rows) && {
        return graph.add("blend", {rows, graph.constant({shape, std::move(positions)}),
                                   graph.constant({shape, std::move(weights)})});
    }

    Shape shape;
    Array::Values positions;
    Array::Values weights;
};

bool has_fixed_grid(const Editor& graph, const Node& node) {
    if (node.operation != "grid_sample" || !graph[node.operand(1)].constant) {
        return false;
    }
    const ops::Use use = graph.use_of(node);
    return use.get<std::string>("mode", "a word") == "bilinear" &&
           use.get<std::string>("padding_mode", "a word") != "reflection" &&
           std::ranges::all_of(graph[node.operand(1)].constant->values(), [](float at) { return std::isfinite(at); });
}

/// The rows of such a `grid_sample` at some points of its grid.
Value sampled(Editor& graph, const Node& node, const std::vector<std::uint32_t>& points) {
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
    Table table(points.size(), kCorners);
    for (std::size_t row = 0; row < points.size(); ++row) {
        const std::size_t point = points[row];
        const std::size_t own_image = point / (grid.size() / 2 / image[0]);
        for (std::uint32_t corner = 0; corner < kCorners; ++corner) {
            const ops::Tap x = neighbour(grid[2 * point], image[3], corner % 2);
            const ops::Tap y = neighbour(grid[2 * point + 1], image[2], corner / 2);
            table.set(row, corner, (own_image * image[2] + y.position) * image[3] + x.position, x.weight * y.weight);
        }
    }
    const Value pixels = graph.add("permute", {node.operand(0)}, {{"dims", {0, 2, 3, 1}}});
    return std::move(table).applied_to(graph, reshaped(graph, pixels, {image[0] * image[2] * image[3], image[1]}));
}

/// From a matrix whose columns are the channels to a tensor of that shape, which has them along `axis`.
Value unfolded(Editor& graph, Value matrix, const Shape& shape, std::optional<std::size_t> axis) {
    const auto outer = static_cast<std::uint32_t>(
        ops::element_count({shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(axis.value_or(0))}));
    const Shape rows = graph.shape(matrix);
    const Value stack = reshaped(graph, matrix, {outer, rows[0] / outer, rows[1]});
    return reshaped(graph, graph.add("permute", {stack}, {{"dims", {0, 2, 1}}}), shape);
}

Shape with_extent(Shape shape, std::size_t axis, std::uint32_t extent) {
    shape[axis] = extent;
    return shape;
}

/// If the node is a sum over one axis.
std::optional<std::size_t> summed_axis(const Editor& graph, const Node& node) {
    const ops::Use use = graph.use_of(node);
    const bool is_sum = node.operation == "sum" && use.has("dim") && use.numbers("dim").size() == 1;
    return is_sum ? std::optional(use.axis(use.integer("dim"), use.shape(0).size())) : std::nullopt;
}

/// The points of a tensor of `shape` that some points of an operand are broadcast to, if that is along one axis at
/// most.
std::optional<Points> spread(const Points& points, Shape own, const Shape& shape) {
    own.insert(own.begin(), shape.size() - own.size(), 1);
    const Strides strides = strides_of(shape);
    std::optional<Points> result = points.moved(own, strides);
    for (std::size_t axis = 0; axis < shape.size() && result; ++axis) {
        if (own[axis] != shape[axis]) {
            result = result->channels > 1
                         ? std::nullopt
                         : std::optional(Points{std::move(result->offsets), shape[axis], strides[axis]});
        }
    }
    return result;
}

/// Points outside which a constant factor makes a value zero, if they are at most half of it.
std::optional<Points> support_of(const Editor& graph, Value x, int depth = 0) {
    if (const std::optional<Array>& constant = graph[x].constant) {
        Points points;
        for (std::uint32_t offset = 0; offset < constant->size(); ++offset) {
            points.offsets.insert(points.offsets.end(), constant->values()[offset] != 0 ? 1 : 0, offset);
        }
        return !points.offsets.empty() && 2 * points.offsets.size() <= constant->size() ? std::optional(points)
                                                                                        : std::nullopt;
    }
    // The search branches at each product, so it stays near the sum.
    constexpr int kMostSteps = 8;
    const Node* node = depth < kMostSteps ? graph[x].producer : nullptr;
    if (node != nullptr && node->operation == "reshape") {
        return support_of(graph, node->operand(0), depth + 1);
    }
    for (const MaybeValue& factor :
         node != nullptr && node->operation == "mul" ? node->operands : std::vector<MaybeValue>()) {
        const std::optional<Points> own = support_of(graph, *factor, depth + 1);
        if (std::optional<Points> points = own ? spread(*own, graph.shape(*factor), graph.shape(x)) : std::nullopt) {
            return points;
        }
    }
    return std::nullopt;
}

/// Computes values at some of their points only, if they are made from fixed samples and constants.
class Sparse {
public:
    explicit Sparse(Editor& graph) : graph_(graph) {}

    /// A matrix with a row for each point, or one for all.
    MaybeValue at(Value x, const std::optional<Points>& points, int depth = 0) {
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

private:
    struct Made {
        Points points;
        MaybeValue matrix;
    };

    MaybeValue gathered(const Array& array, const Points& points) {
        const bool varies = std::ranges::adjacent_find(points.offsets, std::not_equal_to()) != points.offsets.end();
        const auto rows = static_cast<std::uint32_t>(varies ? points.offsets.size() : 1);
        Array::Values values;
        for (const std::uint32_t offset : std::span(points.offsets).first(rows)) {
            for (std::uint32_t channel = 0; channel < points.channels; ++channel) {
                values.push_back(array.values()[offset + channel * points.stride]);
            }
        }
        return graph_.constant({{rows, points.channels}, std::move(values)});
    }

    MaybeValue through(const Node& node, const Points& points, int depth) {
        const Shape shape = graph_.shape(node.result());
        if (node.operation == "reshape") {
            return at(node.operand(0), points, depth);
        }
        if (has_fixed_grid(graph_, node) && points.channels == shape[1] &&
            (shape[1] == 1 || points.channel_axis(shape) == 1U)) {
            return sampled(graph_, node, points.moved(shape, {shape[2] * shape[3], 0, shape[3], 1})->offsets);
        }
        if (const std::optional<std::size_t> axis = summed_axis(graph_, node); axis && points.channels == 1) {
            const Shape& terms = graph_.shape(node.operand(0));
            Points lines = *points.moved(with_extent(terms, *axis, 1), strides_of(terms));
            std::tie(lines.channels, lines.stride) = std::pair(terms[*axis], strides_of(terms)[*axis]);
            const MaybeValue matrix = at(node.operand(0), lines, depth);
            return matrix ? MaybeValue(graph_.add("sum", {matrix}, {{"dim", 1}, {"keepdim", true}})) : std::nullopt;
        }
        if (!ops::definition_of(node.operation).formula) {
            return std::nullopt;
        }
        std::vector<MaybeValue> operands;
        for (const MaybeValue& x : node.operands) {
            const Strides strides = broadcast_strides(graph_.shape(*x), shape.size());
            if (!operands.emplace_back(at(*x, points.moved(shape, strides), depth))) {
                return std::nullopt;
            }
        }
        return graph_.add(node.operation, operands, node.options);
    }

    Editor& graph_;
    std::map<Value, std::vector<Made>> made_;
};

/// Makes a masked sum's terms only where the mask is not zero, and adds them up by a table.
void thin_out(Editor& graph, Sparse& sparse, const Node& sum) {
    const std::optional<std::size_t> axis = summed_axis(graph, sum);
    const std::optional<Points> points = axis ? support_of(graph, sum.operand(0)) : std::nullopt;
    const Shape shape = graph.shape(sum.operand(0));
    const std::optional<std::size_t> channel_axis = points ? points->channel_axis(shape) : std::nullopt;
    if (!points || (points->channels > 1 && (!channel_axis || channel_axis == axis)) ||
        points->offsets.size() > ops::kMostPositions || graph.has_integers(sum.operands)) {
        return;
    }
    const MaybeValue terms = sparse.at(sum.operand(0), points);
    if (!terms || graph.shape(*terms)[0] != points->offsets.size()) {
        return;
    }
    const Shape kept = with_extent(shape, *axis, 1);
    const Shape cells = with_extent(kept, channel_axis.value_or(*axis), 1);
    const Points cell_of = *points->moved(shape, broadcast_strides(cells, shape.size()));
    std::vector<std::uint32_t> counts(ops::element_count(cells));
    std::ranges::for_each(cell_of.offsets, [&](std::uint32_t cell) { ++counts[cell]; });
    Table table(counts.size(), std::ranges::max(counts));
    for (std::size_t point = 0; point < cell_of.offsets.size(); ++point) {
        const std::uint32_t cell = cell_of.offsets[point];
        table.set(cell, --counts[cell], point, 1);
    }
    const Value totals = std::move(table).applied_to(graph, *terms);
    graph[totals].producer->origins = sum.origins;
    graph.replace(sum.result(),
                  reshaped(graph, unfolded(graph, totals, kept, channel_axis), graph.shape(sum.result())));
}

}  // namespace

void tabulate(Editor& graph) {
    if (std::ranges::none_of(graph.in_order(), [&](const Node* node) { return has_fixed_grid(graph, *node); })) {
        return;
    }
    Sparse sparse(graph);
    graph.for_each("sum", [&](Editor& /*graph*/, const Node& sum) { thin_out(graph, sparse, sum); });
    graph.prune();
    graph.for_each("grid_sample", [](Editor& graph, const Node& node) {
        if (has_fixed_grid(graph, node)) {
            std::vector<std::uint32_t> points(ops::element_count(graph.shape(node.operand(1))) / 2);
            std::iota(points.begin(), points.end(), 0);
            graph.replace(node.result(), unfolded(graph, sampled(graph, node, points), graph.shape(node.result()), 1));
        }
    });
}

}  // namespace tilefuse::graph
