// Upstream's compute API brings its SFPU routines with it, and kernels such as stock attention build on them. They
// count on the constants that the API's inits leave in the SFPU, so here those run upstream's inits too.
#pragma once

#if TILEFUSE_TTNN_RELEASE < 73
namespace ckernel {
using enum InstrModes::LoadStore;
}

// Every kernel had these too.
#include "sfpu/ckernel_sfpu_converter.h"
#include "sfpu/ckernel_sfpu_exp.h"
#include "sfpu/ckernel_sfpu_log.h"
#include "sfpu/ckernel_sfpu_reshuffle_rows.h"
#endif
#if TILEFUSE_TTNN_RELEASE < 74
#include "sfpu/ckernel_sfpu_recip.h"
#endif
#if TILEFUSE_TTNN_RELEASE < 69
#include "sfpu/ckernel_sfpu_cumsum.h"
#endif

// From 0.73 to 0.79, exp narrows a v_block by the sign of a sum in this way.
#define __builtin_rvtt_sfpiadd_i(value, addend, mode)        \
    [&] {                                                    \
        static_assert((mode) == sfpi::SFPIADD_MOD1_CC_LT0);  \
        const sfpi::vInt sum = sfpi::vInt(value) + (addend); \
        v_and(sum < 0);                                      \
        return sum;                                          \
    }()

#include "ckernel_sfpu_binop_with_unary.h"
#include "ckernel_sfpu_exp.h"
#include "ckernel_sfpu_recip.h"
#include "ckernel_sfpu_softplus.h"

#if __has_include("llk_math_eltwise_unary_sfpu_binop_with_scalar.h")
#include "llk_math_eltwise_unary_sfpu_binop_with_scalar.h"
#endif
