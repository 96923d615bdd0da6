// The layout operations. All but `cat` only change a view.
#include "ops/lowering/definition.h"

#include <algorithm>
#include <numeric>

#include "ops/join/plan.h"
#include "ops/rearrange/contract.h"
#include "ops/rearrange/tile_map.h"

namespace tilefuse::ops {
namespace {

using Indices = std::vector<std::int64_t>;

/// Of an axis whose positions are listed one by one.
constexpr std::int64_t kMostListed = 1 << 24;

std::uint32_t checked_extent(const Use& use, std::int64_t extent, std::int64_t most = INT32_MAX) {
    use.check().that(extent >= 1 && extent <= most,
                     "an axis of the result must have 1 to {} elements, but would have {}", most, extent);
    return static_cast<std::uint32_t>(extent);
}

Shape reshaped_shape(const Use& use) {
    const Indices wanted = use.integers("shape");
    Shape shape;
    for (const std::int64_t extent : wanted) {
        shape.push_back(checked_extent(use, extent == -1 ? 1 : extent));
    }
    const std::uint64_t count = element_count(use.shape(0));
    if (std::ranges::count(wanted, -1) == 1) {
        const std::uint64_t others = element_count(shape);
        shape[std::ranges::find(wanted, -1) - wanted.begin()] = static_cast<std::uint32_t>(count / others);
    }
    use.check().that(element_count(shape) == count, "the shape {} cannot become {}", use.shape(0), shape);
    return shape;
}

Axes order_of(const Use& use) {
    const std::size_t rank = use.shape(0).size();
    Axes order;
    for (const std::int64_t axis : use.integers("dims")) {
        order.push_back(use.axis(axis, rank));
    }
    use.check().that(std::ranges::is_permutation(order, Arrangement::natural(rank).order),
                     "dims must name each of {} axes once, but is {}", rank, order);
    return order;
}

Shape permuted_shape(const Use& use) {
    Shape shape;
    for (const std::uint32_t axis : order_of(use)) {
        shape.push_back(use.shape(0)[axis]);
    }
    return shape;
}

Shape expanded_shape(const Use& use) {
    Shape shape;
    for (const std::int64_t extent : use.integers("shape")) {
        shape.push_back(checked_extent(use, extent));
    }
    return broadcast(use.check(), use.shape(0), shape);
}

std::uint32_t dim_of(const Use& use) { return use.axis(use.integer("dim"), use.shape(0).size()); }

Indices selected_indices(const Use& use) {
    const std::int64_t extent = use.shape(0)[dim_of(use)];
    Indices indices = use.integers("index");
    for (std::int64_t& index : indices) {
        use.check().that(index >= -extent && index < extent, "an axis of {} elements has no index {}", extent, index);
        index += index < 0 ? extent : 0;
    }
    return indices;
}

Shape selected_shape(const Use& use) {
    Shape shape = use.shape(0);
    shape[dim_of(use)] = checked_extent(use, std::ssize(selected_indices(use)));
    return shape;
}

/// Before and after an axis. As in PyTorch, the list starts with the last axis.
std::pair<std::int64_t, std::int64_t> padding_of(const Use& use, std::size_t axis) {
    const Indices pad = use.integers("pad");
    const std::size_t rank = use.shape(0).size();
    use.check().that(pad.size() % 2 == 0 && pad.size() <= 2 * rank,
                     "pad must have two numbers for each of up to {} axes, but has {}", rank, pad.size());
    const std::size_t first = 2 * (rank - 1 - axis);
    const auto at = [&](std::size_t index) {
        return index < pad.size() ? std::clamp<std::int64_t>(pad[index], INT32_MIN, INT32_MAX) : 0;
    };
    return {at(first), at(first + 1)};
}

const std::string& pad_mode_of(const Use& use) {
    return use.text("mode", {"constant", "replicate", "reflect", "circular"});
}

Shape padded_shape(const Use& use) {
    pad_mode_of(use);
    Shape shape = use.shape(0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto [before, after] = padding_of(use, axis);
        shape[axis] =
            checked_extent(use, before + shape[axis] + after, before != 0 || after != 0 ? kMostListed : INT32_MAX);
    }
    return shape;
}

std::int64_t padded_index(const std::string& mode, std::int64_t index, std::int64_t extent) {
    if (mode == "constant") {
        return index < extent ? index : -1;
    }
    if (mode == "replicate" || extent == 1) {
        return std::clamp<std::int64_t>(index, 0, extent - 1);
    }
    const std::int64_t period = mode == "circular" ? extent : 2 * extent - 2;
    index = (index % period + period) % period;
    return index < extent ? index : period - index;
}

Operand lower_pad(Lowering& lowering, Operand x, const Use& use) {
    const Shape shape = padded_shape(use);
    const std::string& mode = pad_mode_of(use);
    for (std::uint32_t axis = 0; axis < x.rank(); ++axis) {
        const auto [before, after] = padding_of(use, axis);
        if (before != 0 || after != 0) {
            Indices indices(shape[axis]);
            for (std::int64_t index = 0; index < shape[axis]; ++index) {
                indices[index] = padded_index(mode, index - before, x.shape()[axis]);
            }
            x = lowering.select(x, axis, indices, static_cast<float>(use.number("value")));
        }
    }
    return x;
}

Shape joined_shape(const Use& use) {
    const std::uint32_t dim = dim_of(use);
    Shape shape = use.shape(0);
    for (std::size_t index = 1; index < use.operand_count(); ++index) {
        Shape other = use.shape(index);
        const std::int64_t added = other.size() == shape.size() ? std::exchange(other[dim], shape[dim]) : 0;
        use.check().that(other == shape, "the shapes {} and {} differ along another axis than {}", use.shape(0),
                         use.shape(index), dim);
        shape[dim] = checked_extent(use, shape[dim] + added, kMostListed);
    }
    return shape;
}

/// The result lies as its largest part on the device does.
Operand join(Lowering& lowering, std::vector<Operand> parts, std::uint32_t dim) {
    constexpr std::ptrdiff_t kMost = contract::rearrange::kMaxSources;
    while (std::ssize(parts) > kMost) {
        std::vector<Operand> groups;
        for (auto first = parts.begin(); first != parts.end();) {
            const auto end = first + std::min(kMost, parts.end() - first);
            groups.push_back(join(lowering, {first, end}, dim));
            first = end;
        }
        parts = std::move(groups);
    }
    if (parts.size() == 1) {
        return parts.front();
    }
    Shape shape = parts.front().shape();
    shape[dim] = 0;
    for (const Operand& part : parts) {
        shape[dim] += part.shape()[dim];
    }
    const Operand largest = std::ranges::max(parts, {}, [&](const Operand& part) {
        return std::pair(lowering.storage_of(part).has_value(), part.shape()[dim]);
    });
    // A plain arrangement has one axis for its columns, which may be too short to fill them.
    const Arrangement plain = lowering.arrangement_like(largest, shape);
    const Arrangement own = lowering.arrangement_of(largest);
    const Arrangement arrangement = is_much_denser(own, plain, shape) ? own : plain;
    for (Operand& part : parts) {
        // One that is not on the device yet goes there in the order of the result.
        if (!lowering.storage_of(part) || part.view.has_absent()) {
            part = lowering.result(lowering.place(part, arrangement), part.shape(), arrangement);
        }
    }
    for (const Arrangement& each : {arrangement, is_much_denser(plain, own, shape) ? plain : own}) {
        if (const std::optional<Stored> joined = add_tile_join(lowering, parts, dim, each)) {
            return lowering.result(*joined, shape, each);
        }
    }
    std::uint32_t first = 0;
    for (Operand& part : parts) {
        const std::uint32_t count = part.shape()[dim];
        Indices indices(shape[dim], -1);
        std::iota(indices.begin() + first, indices.begin() + first + count, 0);
        part = lowering.select(part, dim, indices);
        first += count;
    }
    return lowering.result(lowering.overlay(parts, arrangement), shape, arrangement);
}

Operand lower_cat(Lowering& lowering, Operands operands, const Use& use) {
    std::vector<Operand> parts;
    for (const std::optional<Operand>& operand : operands) {
        parts.push_back(*operand);
    }
    return join(lowering, std::move(parts), dim_of(use));
}

template <class Lower>
Definition layout_operation(Signature signature, Shape (*shape_of)(const Use&), Lower lower) {
    return {std::move(signature),
            [=](const Use& use) { return std::vector<Shape>{shape_of(use)}; },
            [=](Lowering& lowering, Operands operands, const Use& use) {
                return std::vector{lower(lowering, operands, use)};
            },
            {},
            Typing::Moves};
}

}  // namespace

std::vector<Definition> define_rearrange() {
    constexpr DataFormat kFp32 = DataFormat::Float32;
    return {
        layout_operation({"reshape",
                          "The same elements, in order, under another shape. One extent may be -1.",
                          {{"input"}, {"shape", Kind::Integers}},
                          {{"ragged", {{3, 10, 50}}, {{"shape", {25, 60}}}}}},
                         reshaped_shape,
                         [](Lowering&, Operands x, const Use& use) { return x[0]->reshaped(reshaped_shape(use)); }),
        layout_operation(
            {"permute",
             "The input with its axes in the order `dims`.",
             {{"input"}, {"dims", Kind::Integers}},
             {{"bf16", {{2, 40, 70}}, {{"dims", {0, 2, 1}}}},
              {"fp32", {{2, 40, 70}}, {{"dims", {0, 2, 1}}}, {}, kFp32},
              {"across-matrices", {{2, 40, 70}}, {{"dims", {2, 0, 1}}}},
              {"fp32-across-matrices", {{2, 40, 70}}, {{"dims", {2, 0, 1}}}, {}, kFp32}}},
            permuted_shape,
            [](Lowering& lowering, Operands x, const Use& use) { return lowering.permute(*x[0], order_of(use)); }),
        layout_operation(
            {"expand", "The input, broadcast with `shape`.", {{"input"}, {"shape", Kind::Integers}}}, expanded_shape,
            [](Lowering& lowering, Operands x, const Use& use) { return lowering.expand(*x[0], expanded_shape(use)); }),
        layout_operation({"index_select",
                          "The positions `index`, a list on the host, along the axis `dim`. A slice is a `range`.",
                          {{"input"}, {"dim", Kind::Integer}, {"index", Kind::Integers}}},
                         selected_shape,
                         [](Lowering& lowering, Operands x, const Use& use) {
                             return lowering.select(*x[0], dim_of(use), selected_indices(use));
                         }),
        layout_operation(
            {"pad",
             "Pads the last axes, the last one first, in the mode constant, replicate, reflect or circular.",
             {{"input"}, {"pad", Kind::Integers}, {"mode", Kind::Text, "constant"}, {"value", Kind::Number, 0}},
             {{"constant", {{2, 30, 40}}, {{"pad", {8, 3, 1, 9}}, {"value", 3}}}}},
            padded_shape,
            [](Lowering& lowering, Operands x, const Use& use) { return lower_pad(lowering, *x[0], use); }),
        layout_operation({"cat",
                          "Joins tensors along the axis `dim`.",
                          {{"tensors", Kind::Tensors}, {"dim", Kind::Integer, 0}},
                          {{"columns", {{40, 24}, {40, 7}, {40, 48}}, {{"dim", 1}}},
                           {"tiles", {{2, 40, 64}, {2, 40, 32}, {2, 40, 45}}, {{"dim", 2}}}}},
                         joined_shape, lower_cat),
    };
}

}  // namespace tilefuse::ops
