// The rough time of one way to cut a product, by which the candidates are ranked.
#pragma once

#include "ops/linear/tiling.h"

namespace tilefuse::ops {

double estimate_cycles(const contract::linear::Args& args, const Product& product, const Board& board);

}  // namespace tilefuse::ops
