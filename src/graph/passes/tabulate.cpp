// A lift from cameras to the ground samples each image at every cell of the ground, masks the cells that the camera
// cannot see, and sums over the cameras. With a fixed calibration the grid and the mask are constants, and most of the
// mask is zero. So the samples, and all that is computed from them, are made only at the points that count.
#include <algorithm>
#include <numeric>

#include "graph/passes/passes.h"
#include "graph/passes/sparse.h"
#include "ops/resample/axis.h"

namespace tilefuse::graph {
namespace {

/// From a matrix whose columns are the channels to a tensor of that shape, which has them along `axis`.
Value unfolded(Editor& graph, Value matrix, const Shape& shape, std::optional<std::size_t> axis) {
    const auto outer = static_cast<std::uint32_t>(
        ops::element_count({shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(axis.value_or(0))}));
    const Shape rows = graph.shape(matrix);
    const Value stack = reshaped(graph, matrix, {outer, rows[0] / outer, rows[1]});
    return reshaped(graph, graph.add("permute", {stack}, {{"dims", {0, 2, 1}}}), shape);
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
    if (const std::optional<ops::Array>& constant = graph[x].constant) {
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
            const Value rows = corners_of(graph, node, points).applied_to(graph, image_rows(graph, node));
            graph.replace(node.result(), unfolded(graph, rows, graph.shape(node.result()), 1));
        }
    });
}

}  // namespace tilefuse::graph
