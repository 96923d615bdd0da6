#pragma once
#include "llk_math_eltwise_sfpu_common.h"

// Earlier releases have many other macros, all made of calls that we have.
#if defined(TILEFUSE_SFPI) && TILEFUSE_TTNN_RELEASE < 74 && __has_include_next("llk_math_eltwise_unary_sfpu_macros.h")
#include_next "llk_math_eltwise_unary_sfpu_macros.h"
#endif
