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

/// The shape that holds one number for each of so many points in full tiles.
Shape table_shape(std::size_t points) {
    return {round_up<std::uint32_t>(points, kTileElements) / kTileSide, kTileSide};
}

/// For each of some points, a few rows of a matrix and their weights.
struct Taps {
    Taps(std::size_t points, std::uint32_t count)
        : points(static_cast<std::uint32_t>(points)),
          shape{count, table_shape(points).front(), kTileSide},
          positions(ops::element_count(shape), -1),
          weights(positions.size()) {}

    std::uint32_t count() const { return shape.front(); }
    std::size_t index_of(std::size_t point, std::size_t tap) const { return tap * shape[1] * kTileSide + point; }

    void set(std::size_t point, std::uint32_t tap, float position, float weight) {
        positions[index_of(point, tap)] = weight != 0 ? position : -1;
        weights[index_of(point, tap)] = weight;
    }

    /// `scales`, if any, are a stack of tables that is repeated along the taps.
    Value applied_to(Editor& graph, Value rows, MaybeValue scales = std::nullopt) const {
        const std::uint32_t tables = scales ? graph.shape(*scales).front() : 1;
        const Value own = graph.constant({{count() / tables, tables, shape[1], kTileSide}, weights});
        const Value all = reshaped(graph, scales ? graph.add("mul", {scales, own}) : own, shape);
        return graph.add("blend", {rows, graph.constant({shape, positions}), all}, {{"rows", points}});
    }

    std::uint32_t points;
    Shape shape;
    Array::Values positions;
    Array::Values weights;
};

/// Some elements of x by their row-major indices. A negative one gives zero.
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

/// The image of such a `grid_sample`, as pixels by channels.
Value pixels_of(Editor& graph, const Node& node) {
    const Shape image = graph.shape(node.operand(0));
    return reshaped(graph, graph.add("permute", {node.operand(0)}, {{"dims", {0, 2, 3, 1}}}),
                    {image[0] * image[2] * image[3], image[1]});
}

/// Its pixels round some points of its grid.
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

/// The same for points of its result.
Taps corners_of(const Editor& graph, const Node& node, const Points& points) {
    const Shape& shape = graph.shape(node.result());
    return corners_of(graph, node, points.moved(shape, {shape[2] * shape[3], 0, shape[3], 1})->offsets);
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

/// A value's rows at some points, as weighted sums of a matrix's rows that are each scaled by a number.
struct Blend {
    Value matrix;
    Taps taps;
    MaybeValue scales = std::nullopt;  ///< a table
};

/// Computes values at some of their points only, if they are made from fixed samples and constants. The points fill
/// whole tiles of a table.
class Sparse {
public:
    explicit Sparse(Editor& graph) : graph_(graph) {}

    /// A matrix with a row for each point, or a table if there is one channel. Either has one row if all would be
    /// equal.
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

    /// For points of several channels. Samples, and factors that are the same for all channels, are left to the blend.
    std::optional<Blend> as_blend(Value x, const Points& points, int depth = 0) {
        const Node* node = depth < kMostDepth ? graph_[x].producer : nullptr;
        const Shape shape = graph_.shape(x);
        if (node != nullptr && node->operation == "reshape") {
            return as_blend(node->operand(0), points, depth + 1);
        }
        if (node != nullptr && has_fixed_grid(graph_, *node) && points.channel_axis(shape) == 1U) {
            return Blend{pixels_of(graph_, *node), corners_of(graph_, *node, points)};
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

    bool has_all(Value matrix, const Points& points) const {
        return ops::element_count(graph_.shape(matrix)) == points.offsets.size() * points.channels;
    }

private:
    struct Made {
        Points points;
        MaybeValue matrix;
    };

    std::optional<Points> of_operand(const Node& node, std::size_t index, const Points& points) const {
        const Shape& shape = graph_.shape(node.result());
        return points.moved(shape, broadcast_strides(graph_.shape(node.operand(index)), shape.size()));
    }

    MaybeValue gathered(const Array& array, const Points& points) {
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

    /// Of a `grid_sample`, each in a channel of its own.
    Value single_samples(const Node& node, const Points& points) {
        const Shape shape = graph_.shape(node.result());
        const Taps taps = corners_of(graph_, node, points);
        const Points channels = *points.moved(shape, {0, 1, 0, 0});
        Array::Values columns;
        for (std::uint32_t corner = 0; corner < kCorners; ++corner) {
            columns.insert(columns.end(), channels.offsets.begin(), channels.offsets.end());
        }
        const Value corners = graph_.add("take", {graph_.constant({taps.shape, taps.positions}),
                                                  graph_.constant({taps.shape, columns}), pixels_of(graph_, node)});
        return graph_.add("sum", {graph_.add("mul", {corners, graph_.constant({taps.shape, taps.weights})})},
                          {{"dim", 0}});
    }

    /// Nothing if a point is outside its input.
    std::optional<Points> taken_points(const Node& take, Points points) const {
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

    MaybeValue through(const Node& node, const Points& points, int depth) {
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
                            : corners_of(graph_, node, points).applied_to(graph_, pixels_of(graph_, node));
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

    Editor& graph_;
    std::map<Value, std::vector<Made>> made_;
};

/// Which points each cell of a sum adds up.
class Cells {
public:
    /// `cell_of` has each point's.
    Cells(std::uint32_t count, const std::vector<std::uint32_t>& cell_of)
        : count_(count), pitch_(round_up(count, kTileElements)) {
        std::vector<std::size_t> taken(count);
        for (std::size_t point = 0; point < cell_of.size(); ++point) {
            const std::size_t turn = taken[cell_of[point]]++;
            points_.resize(std::max(points_.size(), (turn + 1) * pitch_), -1);
            points_[turn * pitch_ + cell_of[point]] = static_cast<std::int64_t>(point);
        }
    }

    std::uint32_t turns() const { return static_cast<std::uint32_t>(points_.size() / pitch_); }

    /// From a table of the points to a stack of tables of the cells.
    Value sorted(Editor& graph, Value table) const {
        return taken(graph, table, {turns(), pitch_ / kTileSide, kTileSide}, points_);
    }

    /// A matrix of one column.
    Value totals(Editor& graph, Value table) const {
        std::vector<std::uint32_t> kept(count_);
        std::iota(kept.begin(), kept.end(), 0);
        const Value sums = reshaped(graph, graph.add("sum", {sorted(graph, table)}, {{"dim", 0}}), {pitch_, 1});
        return count_ == pitch_ ? sums : graph.add("index_select", {sums}, {{"dim", 0}, {"index", kept}});
    }

    /// Each cell's taps are those of all its points.
    Taps taps(const Taps& own) const {
        Taps all(count_, own.count() * turns());
        for (std::size_t index = 0; index < points_.size(); ++index) {
            for (std::uint32_t tap = 0; points_[index] >= 0 && tap < own.count(); ++tap) {
                const std::size_t from = own.index_of(points_[index], tap);
                all.set(index % pitch_, tap * turns() + index / pitch_, own.positions[from], own.weights[from]);
            }
        }
        return all;
    }

private:
    std::uint32_t count_;
    std::uint32_t pitch_;
    std::vector<std::int64_t> points_;  // by turn and then by cell; or -1
};

/// The node that divides a sum by a number for each of its cells, which makes it a mean, and a table of those numbers.
std::optional<std::pair<const Node*, Value>> divisors_of(Editor& graph, const Node& sum, const Points& cells) {
    const Value x = sum.result();
    const Node* div = graph.has_one_user(x) ? graph[x].users.front() : nullptr;
    if (div == nullptr || div->operation != "div" || div->operand(1) == x ||
        graph.shape(div->result()) != graph.shape(x)) {
        return std::nullopt;
    }
    const Shape divisor = graph.shape(div->operand(1));
    const std::optional<Points> own = cells.moved(graph.shape(x), broadcast_strides(divisor, graph.shape(x).size()));
    if (!own || own->channels > 1 || ops::element_count(divisor) > ops::kMostPositions) {
        return std::nullopt;
    }
    std::vector<std::int64_t> indices(own->offsets.begin(), own->offsets.end());
    indices.resize(round_up<std::size_t>(indices.size(), kTileElements), indices.back());
    return {{div, taken(graph, div->operand(1), table_shape(indices.size()), indices)}};
}

/// Makes a masked sum's terms only where the mask is not zero, and adds them up by a table.
void thin_out(Editor& graph, Sparse& sparse, const Node& sum) {
    const std::optional<std::size_t> axis = summed_axis(graph, sum);
    std::optional<Points> points = axis ? support_of(graph, sum.operand(0)) : std::nullopt;
    const Shape shape = graph.shape(sum.operand(0));
    const std::optional<std::size_t> channel_axis = points ? points->channel_axis(shape) : std::nullopt;
    if (!points || (points->channels > 1 && (!channel_axis || channel_axis == axis)) ||
        points->offsets.size() > ops::kMostPositions || graph.has_integers(sum.operands)) {
        return;
    }
    const Shape kept = with_extent(shape, *axis, 1);
    const Shape grid = with_extent(kept, channel_axis.value_or(*axis), 1);
    Points all{std::vector<std::uint32_t>(ops::element_count(grid))};
    std::iota(all.offsets.begin(), all.offsets.end(), 0);
    const Cells cells(all.offsets.size(), points->moved(shape, broadcast_strides(grid, shape.size()))->offsets);
    points->offsets.resize(round_up<std::size_t>(points->offsets.size(), kTileElements), points->offsets.back());

    Value old = sum.result();
    MaybeValue totals;
    if (!channel_axis) {
        const MaybeValue terms = sparse.at(sum.operand(0), points);
        totals = terms && sparse.has_all(*terms, *points) ? MaybeValue(cells.totals(graph, *terms)) : std::nullopt;
    } else if (const std::optional<Blend> terms = sparse.as_blend(sum.operand(0), *points)) {
        MaybeValue scales = terms->scales ? MaybeValue(cells.sorted(graph, *terms->scales)) : std::nullopt;
        all = *all.moved(grid, strides_of(kept));
        std::tie(all.channels, all.stride) = std::pair(points->channels, strides_of(kept)[*channel_axis]);
        if (const auto mean = scales ? divisors_of(graph, sum, all) : std::nullopt) {
            scales = graph.add("div", {scales, mean->second});
            old = mean->first->result();
        }
        totals = cells.taps(terms->taps).applied_to(graph, terms->matrix, scales);
    }
    if (totals) {
        graph[*totals].producer->origins = sum.origins;
        graph.replace(old, reshaped(graph, unfolded(graph, *totals, kept, channel_axis), graph.shape(old)));
    }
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
            const Value rows = corners_of(graph, node, points).applied_to(graph, pixels_of(graph, node));
            graph.replace(node.result(), unfolded(graph, rows, graph.shape(node.result()), 1));
        }
    });
}

}  // namespace tilefuse::graph
