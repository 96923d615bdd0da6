// A constant on the host, such as a weight.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tilefuse/core/tensor_spec.h"

namespace tilefuse::ops {

/// Saturates, so that a limit on it also holds for shapes whose product overflows.
std::uint64_t element_count(const Shape& shape);

/// Dense row-major floats. Copies share them. They may be made when they are first read, which lets a network's weights
/// pass through the host one at a time.
class Array {
public:
    using Values = std::vector<float>;

    /// Throws InvalidInput unless there is one value for each element.
    Array(Shape shape, Values values);
    /// `load` runs at most once, and is then let go of.
    Array(Shape shape, std::function<Values()> load);

    const Shape& shape() const { return shape_; }
    std::uint64_t size() const { return element_count(shape_); }
    const Values& values() const;
    /// The same values, as many, under another shape.
    Array reshaped(Shape shape) const;

private:
    struct State;
    Shape shape_;
    std::shared_ptr<State> state_;
};

}  // namespace tilefuse::ops
