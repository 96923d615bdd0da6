// The names by which upstream's inits and routines tell functions apart.
#pragma once

#include <cstdint>

// clang-format off
enum class SfpuType {
    tanh, hardtanh, gelu, gelu_tanh, exponential, exp_with_base, sigmoid, reciprocal, sqrt, lrelu, power, square,
    tanh_derivative, log, log_with_base, log1p, equal_zero, not_equal_zero, less_than_zero, greater_than_equal_zero,
    less_than_equal_zero, greater_than_zero, clamp, gelu_derivative, dropout, abs, abs_int32, sign, max, sine, cosine,
    acosh, cosh, sinh, tan, relu_max, relu_min, cast_fp32_to_fp16a, sigmoid_appx, gelu_appx, elu, min, exp2, heaviside,
    expm1, signbit, asin, acos, atan, asinh, atanh, erf, erfc, rsqrt, isfinite, isinf, isposinf, isneginf, isnan,
    logical_not_unary, erfinv, i0, i1, silu, mask, negative, quant_int32, requant_int32, dequant_int32, add_int32,
    add_uint32, add_uint16, add1, sub_int32, sub_uint16, mul_uint16, mul_int32, div_int32, div_int32_floor,
    div_int32_trunc, remainder_int32, remainder_uint32, fmod_int32, lt, gt, ge, le, lt_int, gt_int, le_int, ge_int,
    eq_int, ne_int, eq, topk_local_sort, topk_merge, topk_rebuild, topk_defuse, unary_ne, unary_eq, unary_gt, unary_lt,
    unary_ge, unary_le, softplus, tiled_prod, bitwise_xor, bitwise_not, bitwise_and, bitwise_or, right_shift, floor,
    trunc, frac, left_shift, remainder, fmod, ceil, isclose, unused, reshuffle_rows, triangle_solve, cumsum, fill,
    prelu, alt_complex_rotate90, round, cpy_values, unary_max, unary_min, gcd, lcm, softshrink, tanhshrink, hardshrink,
    hardsigmoid, threshold, where, softsign, celu, max_pool_with_indices, selu, rpow, cbrt, hardmish, reduce,
    add_top_row, rdiv, typecast, addcmul, max_int32, min_int32, max_uint32, min_uint32, unary_max_int32,
    unary_min_int32, unary_max_uint32, unary_min_uint32, addcdiv, lerp, snake_beta, mac, xielu, lgamma, polygamma, mish,
    ne, digamma, identity, sqrt_custom, tanh_derivative_lut, expm1_cw, softcap, situ_glu,
};

namespace ckernel {

enum class BinaryOp : std::uint8_t {
    ADD, SUB, MUL, DIV, RSUB, POW, XLOGY, RSHFT, LSHFT, LOGICAL_RSHFT, ADD_TOP_ROW, LT, GT, LE, GE, EQ, NE, MAX, MIN,
    FMOD, REMAINDER, BITWISE_AND, BITWISE_OR, BITWISE_XOR, DIV_INT32, DIV_INT32_FLOOR, GCD, LCM, RSUB_INT32, MASK,
    ATAN2, MUL_INT32, ISCLOSE, LOGSIGMOID, EQ_INT, NE_INT, MAX_INT32, MIN_INT32, MAX_UINT32, MIN_UINT32,
    REMAINDER_INT32, REMAINDER_UINT32, FMOD_INT32, NEXTAFTER, NEXTAFTER_BF16, LOGADDEXP, LOGADDEXP2, QUANT, REQUANT,
    DEQUANT, COPY_DEST,
};
// clang-format on

enum class ActivationType { Celu, Elu, Gelu, Hardtanh, Hardsigmoid };

}  // namespace ckernel
