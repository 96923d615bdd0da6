#include "ops/lowering/view.h"

#include <algorithm>
#include <cstdlib>

#include "tilefuse/ops/array.h"

namespace tilefuse::ops {
namespace {

std::int64_t sum_of(std::int64_t a, std::int64_t b) {
    return a == Offsets::kAbsent || b == Offsets::kAbsent ? Offsets::kAbsent : a + b;
}

/// Calls `visit(offset)` for each element, in order.
template <class Visit>
void for_each_offset(std::span<const Offsets> factors, std::int64_t base, const Visit& visit) {
    const Offsets& outer = factors.front();
    for (std::uint32_t index = 0; index < outer.size(); ++index) {
        if (factors.size() > 1) {
            for_each_offset(factors.subspan(1), sum_of(base, outer[index]), visit);
        } else {
            visit(sum_of(base, outer[index]));
        }
    }
}

}  // namespace

Offsets::Offsets(std::vector<std::int64_t> list)
    : size_(static_cast<std::uint32_t>(list.size())), list_(std::move(list)) {
    bool is_even = !has_absent();
    for (std::uint32_t index = 1; index < size_; ++index) {
        if (list_[index] != kAbsent && list_[index - 1] != kAbsent) {
            const std::int64_t distance = list_[index] - list_[index - 1];
            is_even = is_even && distance == list_[1] - list_[0];
            step_ = distance != 0 && (step_ == 0 || std::abs(distance) < std::abs(step_)) ? distance : step_;
        }
    }
    if (is_even) {
        first_ = list_.front();
        list_ = {};
    }
}

bool Offsets::has_absent() const { return std::ranges::find(list_, kAbsent) != list_.end(); }

Offsets Offsets::merged(const Offsets& inner) const {
    if (inner.is_even() && is_even() && (inner.size_ == 1 || steps_by(inner.size_ * inner.step_))) {
        return {size_ * inner.size_, first_ + inner.first_, inner.size_ == 1 ? step_ : inner.step_};
    }
    std::vector<std::int64_t> list;
    list.reserve(std::size_t{size_} * inner.size_);
    for (std::uint32_t outer = 0; outer < size_; ++outer) {
        for (std::uint32_t index = 0; index < inner.size_; ++index) {
            list.push_back(sum_of((*this)[outer], inner[index]));
        }
    }
    return Offsets(std::move(list));
}

std::optional<std::pair<Offsets, Offsets>> Offsets::split(std::uint32_t outer_size) const {
    const std::uint32_t inner_size = size_ / outer_size;
    if (is_even()) {
        return {{{outer_size, first_, step_ * inner_size}, {inner_size, 0, step_}}};
    }
    // The row and the column through any element that is present give all the others.
    const auto present = std::ranges::find_if(list_, [](std::int64_t offset) { return offset != kAbsent; });
    const std::size_t pivot = present == list_.end() ? 0 : present - list_.begin();
    std::vector<std::int64_t> outer(outer_size);
    std::vector<std::int64_t> inner(inner_size);
    for (std::size_t index = 0; index < outer_size; ++index) {
        outer[index] = list_[index * inner_size + pivot % inner_size];
    }
    for (std::size_t index = 0; present != list_.end() && index < inner_size; ++index) {
        inner[index] = sum_of(list_[pivot - pivot % inner_size + index], -*present);
    }
    for (std::size_t index = 0; index < size_; ++index) {
        if (list_[index] != sum_of(outer[index / inner_size], inner[index % inner_size])) {
            return std::nullopt;
        }
    }
    return {{Offsets(std::move(outer)), Offsets(std::move(inner))}};
}

View::View(Shape shape)
    : shape(std::move(shape)), factors{{static_cast<std::uint32_t>(element_count(this->shape)), 0, 1}} {}

std::optional<std::vector<Offsets>> View::axes_as(const Shape& extents) const {
    std::vector<Offsets> axes;
    Offsets rest(1, 0, 0);
    auto next = factors.begin();
    for (const std::uint32_t extent : extents.empty() ? Shape{1} : extents) {
        while (rest.size() % extent != 0) {
            rest = rest.merged(*next++);
        }
        auto parts = rest.split(extent);
        if (!parts) {
            return std::nullopt;
        }
        axes.push_back(std::move(parts->first));
        rest = std::move(parts->second);
    }
    for (; next != factors.end(); ++next) {
        rest = rest.merged(*next);
    }
    axes.back() = axes.back().merged(rest);
    return axes;
}

bool View::has_absent() const { return std::ranges::any_of(factors, &Offsets::has_absent); }

bool View::is_permutation_of(std::uint64_t count) const {
    if (element_count(shape) != count || has_absent()) {
        return false;
    }
    std::vector<bool> is_seen(count);
    for_each_offset(factors, 0, [&](std::int64_t offset) { is_seen[offset] = true; });
    return std::find(is_seen.begin(), is_seen.end(), false) == is_seen.end();
}

std::vector<float> View::gather(std::span<const float> source) const {
    std::vector<float> values(element_count(shape));
    float* target = values.data();
    for_each_offset(factors, 0,
                    [&](std::int64_t offset) { *target++ = offset == Offsets::kAbsent ? fill : source[offset]; });
    return values;
}

}  // namespace tilefuse::ops
