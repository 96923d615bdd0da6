#include "ops/softmax/mask.h"

#include <algorithm>

namespace tilefuse::ops {
namespace {

constexpr std::size_t kMatrixAxes = 2;
static_assert(kMatrixAxes + contract::MaskLayout::kMaxAxes == TensorSpec::kMaxRank);

/// Counts from the last axis. One that is absent has extent 1.
std::uint32_t extent(const Shape& shape, std::size_t axis) {
    return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1;
}

}  // namespace

void check_mask_format(const Checks& checks, const TensorSpec& mask) {
    checks.tiled("the mask", mask, {DataFormat::Float16_b, DataFormat::Float32});
}

contract::MaskLayout mask_layout(const Checks& checks, const TensorSpec& mask, const Shape& scores) {
    check_mask_format(checks, mask);
    for (std::size_t axis = 0; axis < TensorSpec::kMaxRank; ++axis) {
        const std::uint32_t size = extent(mask.shape, axis);
        checks.that(size == extent(scores, axis) || (size == 1 && axis > 0),
                    "the mask must be as wide as the scores, {}, and broadcast to them, but its shape is {}", scores,
                    mask.shape);
    }

    const std::uint32_t row_tiles = mask.page_grid()[1];
    contract::MaskLayout layout{};
    layout.row_stride = extent(mask.shape, 1) == extent(scores, 1) ? row_tiles : 0;
    std::uint32_t stride = ceil_div(mask.rows(), kTileSide) * row_tiles;
    for (std::uint32_t axis = 0; axis < contract::MaskLayout::kMaxAxes; ++axis) {
        const std::uint32_t size = extent(mask.shape, kMatrixAxes + axis);
        layout.extents[axis] = extent(scores, kMatrixAxes + axis);
        if (size > 1) {
            layout.page_strides[axis] = stride;
            layout.axes = axis + 1;
            stride *= size;
        }
    }
    return layout;
}

}  // namespace tilefuse::ops
