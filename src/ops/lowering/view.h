// A tensor as a selection of another's elements. Reshapes, transposes, slices, pads and broadcasts only change a view,
// so any run of them costs at most one program, and none if the elements already lie where the next operation wants.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::ops {

/// What each position along an axis adds to the row-major index of the source's element.
class Offsets {
public:
    /// Of a position that has no element, such as one in a pad.
    static constexpr std::int64_t kAbsent = INT64_MIN;

    Offsets(std::uint32_t size, std::int64_t first, std::int64_t step)
        : size_(size), first_(first), step_(size > 1 ? step : 0) {}
    explicit Offsets(std::vector<std::int64_t> list);

    std::uint32_t size() const { return size_; }
    std::int64_t operator[](std::uint32_t index) const { return is_even() ? first_ + index * step_ : list_[index]; }

    /// Whether all are present, `step()` apart.
    bool is_even() const { return list_.empty(); }
    /// If they are not even, the shortest distance between two different neighbours.
    std::int64_t step() const { return step_; }
    bool steps_by(std::int64_t step) const { return is_even() && (size_ == 1 || step_ == step); }
    bool has_absent() const;

    /// Of this axis and the one inside it as one.
    Offsets merged(const Offsets& inner) const;
    /// The reverse, if there is one.
    std::optional<std::pair<Offsets, Offsets>> split(std::uint32_t outer_size) const;

    bool operator==(const Offsets&) const = default;

private:
    std::uint32_t size_;
    std::int64_t first_ = 0;
    std::int64_t step_ = 0;
    std::vector<std::int64_t> list_;
};

struct View {
    /// All of a source of that shape, in order.
    explicit View(Shape shape);

    /// The factors for another shape, one for each axis, or one if it has no axes. Nothing if an element's offset is no
    /// sum over those axes, as when a transposed [6, 4] is seen as [6, 4].
    std::optional<std::vector<Offsets>> axes_as(const Shape& extents) const;

    bool has_absent() const;
    /// Whether it has each of a source's `count` elements exactly once.
    bool is_permutation_of(std::uint64_t count) const;

    /// The viewed elements, row-major.
    std::vector<float> gather(std::span<const float> source) const;

    bool operator==(const View&) const = default;

    Shape shape;
    /// Outermost first. They multiply up to the elements of `shape`, but need not be its axes.
    std::vector<Offsets> factors;
    float fill = 0;  ///< what absent elements are
};

}  // namespace tilefuse::ops
