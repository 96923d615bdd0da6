// The rough time of one way to cut a product, by which the candidates are ranked.
#pragma once

#include "ops/matmul/tiling.h"

namespace tilefuse::ops {

double estimate_cycles(const contract::matmul::Args& args, const Product& product, const Board& board);

}  // namespace tilefuse::ops
