// The step of an element-wise formula.
#pragma once

#include "ops/elementwise/formula.h"
#include "ops/lowering/definition.h"
#include "ops/rearrange/tile_map.h"

namespace tilefuse::ops {

/// The result lies as its largest operand does. The formula must compile.
Operand add_elementwise(Lowering& lowering, const Checks& check, const Formula& formula,
                        const std::vector<Operand>& operands, const std::string& name = "elementwise");

/// A tensor of `shape` from those tiles of the source, by the same program.
Stored add_tile_copy(Lowering& lowering, const Stored& source, const TileMap& tiles, const Shape& shape);

/// x in bf16 or fp32. That takes a program only if it is on the device in the other one.
Operand converted(Lowering& lowering, const Operand& x, DataFormat format);

}  // namespace tilefuse::ops
