// kernel_lib includes this and uses nothing of it. A kernel that does has sfpi/llk_math_eltwise_sfpu_common.h.
#pragma once
