#pragma once
#include "llk_math_eltwise_sfpu_common.h"
