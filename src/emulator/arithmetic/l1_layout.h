// Where the elements of a tile lie in L1.
#pragma once

#include <cstddef>

#include "emulator/arithmetic/tile.h"

namespace tilefuse::arithmetic {

/// Byte offset of an element, in four faces or, given a stride, in rows. The 16 elements of a face row are adjacent.
constexpr size_t l1_offset(uint32_t row, uint32_t column, size_t element_size, size_t row_stride_bytes) {
    return row_stride_bytes == 0 ? tile_element_index(row, column) * element_size
                                 : row * row_stride_bytes + column * element_size;
}

/// Byte offset of the exponent that an element of a block format shares.
constexpr size_t shared_exponent_offset(uint32_t row, uint32_t column) {
    return tile_element_index(row, column) / kFaceSide;
}

constexpr bool keeps(EdgeMask mask, uint32_t row, uint32_t column) {
    const bool any_row = mask == EdgeMask::None || mask == EdgeMask::FirstColumn;
    const bool any_column = mask == EdgeMask::None || mask == EdgeMask::FirstRow;
    return (any_row || row == 0) && (any_column || column == 0);
}

}  // namespace tilefuse::arithmetic
