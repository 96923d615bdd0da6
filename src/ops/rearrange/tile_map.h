// Views whose tiles are whole tiles of a stored tensor. A program can read those where they lie.
#pragma once

#include "ops/rearrange/plan.h"

namespace tilefuse::ops {

/// The page of each tile. The strides are those of the view's matrices, tile rows and tile columns.
struct TileMap {
    std::uint32_t first = 0;
    std::uint32_t matrix_stride = 0;
    std::uint32_t row_stride = 0;
    std::uint32_t column_stride = 0;
    bool is_turned = false;  ///< whether each tile is the transpose of its page

    /// Of a tensor itself.
    static TileMap of(const TensorSpec& spec);
    bool operator==(const TileMap&) const = default;
};

/// For the selection as matrices of `shape`. Their padding may then hold other elements of the source.
std::optional<TileMap> find_tiles(const Selection& selection, const Shape& shape);
/// The same for an operand whose axes are in the order of `shape`, if it is on the device.
std::optional<TileMap> find_tiles(const Lowering& lowering, const Operand& x, const Shape& shape);

/// Whether `other` takes so many fewer tiles than `usual` that it is worth a change of layout.
bool is_much_denser(const Arrangement& other, const Arrangement& usual, const Shape& shape);

}  // namespace tilefuse::ops
