// kernel_lib includes this and uses nothing of it. A kernel that does has sfpi/llk_math_eltwise_sfpu_common.h.
#pragma once

// Earlier releases have many other macros, all made of calls that we have.
#if defined(TILEFUSE_SFPI) && TILEFUSE_TTNN_RELEASE < 74 && __has_include_next("llk_math_eltwise_binary_sfpu_macros.h")
#include_next "llk_math_eltwise_binary_sfpu_macros.h"
#endif
