#pragma once

#include "internal/compute/llk.h"
#include "internal/compute/sfpu_op.h"
