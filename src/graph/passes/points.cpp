#include "graph/passes/points.h"

namespace tilefuse::graph {

Strides strides_of(const Shape& shape) {
    Strides strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    return strides;
}

Strides broadcast_strides(const Shape& operand, std::size_t rank) {
    Strides strides = strides_of(operand);
    for (std::size_t axis = 0; axis < operand.size(); ++axis) {
        strides[axis] = operand[axis] > 1 ? strides[axis] : 0;
    }
    strides.insert(strides.begin(), rank - operand.size(), 0);
    return strides;
}

std::optional<std::size_t> Points::channel_axis(const Shape& shape) const {
    const Strides own = strides_of(shape);
    for (std::size_t axis = 0; axis < shape.size() && channels > 1; ++axis) {
        if (shape[axis] == channels && own[axis] == stride) {
            return axis;
        }
    }
    return std::nullopt;
}

std::optional<Points> Points::moved(const Shape& shape, const Strides& strides) const {
    const std::optional<std::size_t> axis = channel_axis(shape);
    if (channels > 1 && !axis) {
        return std::nullopt;
    }
    Points result = axis && strides[*axis] != 0 ? Points{{}, channels, strides[*axis]} : Points{};
    result.offsets.reserve(offsets.size());
    for (std::uint32_t rest : offsets) {
        std::uint32_t offset = 0;
        for (std::size_t at = shape.size(); at-- > 0; rest /= shape[at]) {
            offset += rest % shape[at] * strides[at];
        }
        result.offsets.push_back(offset);
    }
    return result;
}

}  // namespace tilefuse::graph
