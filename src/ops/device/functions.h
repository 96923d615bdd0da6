// The SFPU's element-wise functions. Freestanding: planners read the first columns of the tables, and kernels all.
#pragma once

#include <cstdint>

// clang-format off

/// ROW(name, its name in the table of costs, init, call). A function of one tile works in place on
/// slot `x`, and the others go from `x`, `y` and `z` to `out`. `scalar` is the bits of an fp32 parameter. Without `Fp32`
/// a routine may be good only to bf16, and cheaper. One of our own is costed as the API's routine that is most like it.
/// GeluShort is never asked for: it stands in for GeluTanh where the result is not fp32.
#define TILEFUSE_FUNCTIONS(ROW)                                                                                        \
    ROW(Fill, "fill", fill_tile_init(), fill_tile(out, __builtin_bit_cast(float, scalar)))                             \
    ROW(Copy, "copy", copy_dest_values_init(), copy_dest_values<DataFormat::Float32>(x, out))                          \
    ROW(SpreadRow, "fill", TILEFUSE_ROUTINE_INIT(routines::set_no_constants),                                          \
        TILEFUSE_ROUTINE(routines::spread_row, x, VectorMode::None))                                                   \
    ROW(SpreadColumn, "add", TILEFUSE_ROUTINE_INIT(routines::set_no_constants),                                        \
        TILEFUSE_ROUTINE(routines::spread_column, x, VectorMode::None))                                                \
    ROW(Add, "add", add_binary_tile_init(), add_binary_tile(x, y, out))                                                \
    ROW(Subtract, "subtract", sub_binary_tile_init(), sub_binary_tile(x, y, out))                                      \
    ROW(Multiply, "multiply", mul_binary_tile_init(), mul_binary_tile(x, y, out))                                      \
    ROW(Divide, "divide", div_binary_tile_init(), div_binary_tile(x, y, out))                                          \
    ROW(Power, "power", power_binary_tile_init(), power_binary_tile(x, y, out))                                        \
    ROW(Maximum, "max", binary_max_tile_init(), binary_max_tile(x, y, out))                                            \
    ROW(Minimum, "min", binary_min_tile_init(), binary_min_tile(x, y, out))                                            \
    ROW(Equal, "equal", eq_binary_tile_init(), eq_binary_tile(x, y, out))                                              \
    ROW(Less, "less", lt_binary_tile_init(), lt_binary_tile(x, y, out))                                                \
    ROW(LessOrEqual, "less or equal", le_binary_tile_init(), le_binary_tile(x, y, out))                                \
    ROW(Where, "where", where_tile_init(), where_tile<DataFormat::Float32>(x, y, z, out))                              \
    ROW(AddScalar, "add", binop_with_scalar_tile_init(), add_unary_tile(x, scalar))                                    \
    ROW(MultiplyScalar, "multiply", binop_with_scalar_tile_init(), mul_unary_tile(x, scalar))                          \
    ROW(MaximumScalar, "max", unary_max_tile_init(), unary_max_tile(x, scalar))                                        \
    ROW(MinimumScalar, "min", unary_min_tile_init(), unary_min_tile(x, scalar))                                        \
    ROW(KeepBits, "bitwise and", bitwise_and_tile_init(), bitwise_and_tile<DataFormat::Int32>(x, scalar))              \
    ROW(Abs, "abs", abs_tile_init(), abs_tile(x))                                                                      \
    ROW(Sign, "sign", sign_tile_init(), sign_tile(x))                                                                  \
    ROW(Floor, "floor", rounding_op_tile_init(), floor_tile(x))                                                        \
    ROW(Ceil, "ceil", rounding_op_tile_init(), ceil_tile(x))                                                           \
    ROW(Round, "round", rounding_op_tile_init(), round_tile(x, 0))                                                     \
    ROW(Truncate, "trunc", rounding_op_tile_init(), trunc_tile(x))                                                     \
    ROW(IsNan, "isnan", isnan_tile_init(), isnan_tile(x))                                                              \
    ROW(Reciprocal, "reciprocal", recip_tile_init(), recip_tile(x))                                                    \
    ROW(Sqrt, "sqrt", TILEFUSE_ROUTINE_INIT(routines::set_no_constants),                                               \
        TILEFUSE_ROUTINE(routines::each_element<routines::square_root>, x, VectorMode::None))                          \
    ROW(RsqrtOfPositive, "rsqrt", rsqrt_tile_init(), rsqrt_tile<RsqrtMode::Fast>(x))                                   \
    ROW(Exp, "exp", (exp_tile_init<false, kOneBits, InputClamping::ClampToNegative, Fp32>()),                          \
        (exp_tile<false, false, InputClamping::ClampToNegative, 8, Fp32>(x)))                                          \
    ROW(Log, "log", log_tile_init(), (log_tile<false, Fp32>(x)))                                                       \
    ROW(Sin, "sin", sin_tile_init(), sin_tile(x))                                                                      \
    ROW(Cos, "cos", cos_tile_init(), cos_tile(x))                                                                      \
    ROW(Tan, "tan", tan_tile_init(), tan_tile(x))                                                                      \
    ROW(Asin, "asin", asin_tile_init(), asin_tile(x))                                                                  \
    ROW(Acos, "acos", acos_tile_init(), acos_tile(x))                                                                  \
    ROW(Atan, "atan", atan_tile_init(), atan_tile(x))                                                                  \
    ROW(Sinh, "sinh", sinh_tile_init(), sinh_tile(x))                                                                  \
    ROW(Cosh, "cosh", cosh_tile_init(), cosh_tile(x))                                                                  \
    ROW(Asinh, "asinh", asinh_tile_init(), asinh_tile(x))                                                              \
    ROW(Acosh, "acosh", acosh_tile_init(), acosh_tile(x))                                                              \
    ROW(Atanh, "atanh", atanh_tile_init(), atanh_tile(x))                                                              \
    ROW(ExpShort, "clamp", TILEFUSE_ROUTINE_INIT(sequences::init<sequences::Exp>),                                     \
        TILEFUSE_ROUTINE(sequences::on_face<sequences::Exp>, x, VectorMode::RC))                                       \
    ROW(Erf, "erf", erf_tile_init<false>(), erf_tile<false>(x))                                                        \
    ROW(Tanh, "tanh", tanh_tile_init(), tanh_tile(x))                                                                  \
    ROW(Sigmoid, "sigmoid", TILEFUSE_ROUTINE_INIT(routines::set_decay_constants),                                      \
        TILEFUSE_ROUTINE(routines::each_element<routines::sigmoid<Fp32>>, x, VectorMode::None))                        \
    ROW(HardSigmoid, "hardsigmoid", hardsigmoid_tile_init(), hardsigmoid_tile(x))                                      \
    ROW(HardSwish, "hardsigmoid", TILEFUSE_ROUTINE_INIT(sequences::init<sequences::HardSwish>),                        \
        TILEFUSE_ROUTINE(sequences::on_face<sequences::HardSwish>, x, VectorMode::RC))                                 \
    ROW(LeakyRelu, "leaky relu", leaky_relu_tile_init(), leaky_relu_tile(x, scalar))                                   \
    ROW(Elu, "elu", elu_tile_init(), elu_tile(x, scalar))                                                              \
    ROW(Softplus, "softplus", softplus_tile_init(), softplus_tile(x, kOneBits, kOneBits, kTwentyBits))                 \
    ROW(Silu, "silu", TILEFUSE_ROUTINE_INIT(routines::set_decay_constants),                                            \
        TILEFUSE_ROUTINE(routines::each_element<routines::silu<Fp32>>, x, VectorMode::None))                           \
    ROW(Gelu, "gelu", (gelu_tile_init<false, Fp32>()), (gelu_tile<false, Fp32>(x)))                                    \
    ROW(GeluShort, "clamp", TILEFUSE_ROUTINE_INIT(sequences::init<sequences::Gelu>),                                   \
        TILEFUSE_ROUTINE(sequences::on_face<sequences::Gelu>, x, VectorMode::RC))                                      \
    ROW(GeluTanh, "gelu tanh", gelu_tanh_tile_init<false>(), (gelu_tanh_tile<DST_ACCUM_MODE, false>(x)))               \
    ROW(GeluApproximate, "gelu", (gelu_tile_init<true, Fp32>()), (gelu_tile<true, Fp32>(x)))

/// ROW(name, init, call): those that the pack thread can run, while the matrix unit fills the other half of DEST. Only
/// the exponentials heed `faces`.
#define TILEFUSE_PACK_THREAD_FUNCTIONS(ROW)                                                                            \
    ROW(Exp, (exp_packthread_tile_init<false, kOneBits, InputClamping::ClampToNegative, Fp32>()),                      \
        (exp_packthread_tile<false, false, InputClamping::ClampToNegative, 8, Fp32>(x, faces)))                        \
    ROW(ExpShort, TILEFUSE_PACK_ROUTINE_INIT(sequences::init<sequences::Exp>),                                         \
        TILEFUSE_PACK_ROUTINE(sequences::on_face<sequences::Exp>, x, faces))                                           \
    ROW(ExpApproximate, (exp_packthread_tile_init<true, kOneBits, InputClamping::ClampToNegative, Fp32>()),            \
        (exp_packthread_tile<true, false, InputClamping::ClampToNegative, 8, Fp32>(x, faces)))                         \
    ROW(Silu, TILEFUSE_PACK_ROUTINE_INIT(routines::set_decay_constants),                                               \
        TILEFUSE_PACK_ROUTINE(routines::each_element<routines::silu<Fp32>>, x, VectorMode::None))                      \
    ROW(Gelu, (gelu_tile_init_pack<false, Fp32>()), (gelu_tile_pack<false, Fp32>(x)))                                  \
    ROW(HardSwish, TILEFUSE_PACK_ROUTINE_INIT(sequences::init<sequences::HardSwish>),                                  \
        TILEFUSE_PACK_ROUTINE(sequences::on_face<sequences::HardSwish>, x, VectorMode::RC))                            \
    ROW(GeluShort, TILEFUSE_PACK_ROUTINE_INIT(sequences::init<sequences::Gelu>),                                       \
        TILEFUSE_PACK_ROUTINE(sequences::on_face<sequences::Gelu>, x, VectorMode::RC))                                 \
    ROW(GeluTanh, gelu_tanh_tile_init_pack<false>(), (gelu_tanh_tile_pack<DST_ACCUM_MODE, false>(x)))                  \
    ROW(GeluApproximate, (gelu_tile_init_pack<true, Fp32>()), (gelu_tile_pack<true, Fp32>(x)))

// clang-format on

namespace tilefuse::contract {

constexpr std::uint32_t kOneBits = 0x3F800000;
constexpr std::uint32_t kTwentyBits = 0x41A00000;

#define TILEFUSE_NAME(name, ...) name,
enum class Function : std::uint32_t {
    TILEFUSE_FUNCTIONS(TILEFUSE_NAME) ExpApproximate,
    Operand,  ///< in a formula: no function, but one of its operands
};
#undef TILEFUSE_NAME

/// Whether it is one of sequences.h.
constexpr bool is_sequence(Function function) {
    return function == Function::ExpShort || function == Function::GeluShort || function == Function::HardSwish;
}

/// Whether it is one of those, or of routines.h.
constexpr bool is_own_routine(Function function) {
    return is_sequence(function) || function == Function::SpreadRow || function == Function::SpreadColumn ||
           function == Function::Sqrt || function == Function::Sigmoid || function == Function::Silu;
}

constexpr bool runs_on_pack_thread(Function function) {
#define TILEFUSE_MATCH(name, ...) function == Function::name ||
    return TILEFUSE_PACK_THREAD_FUNCTIONS(TILEFUSE_MATCH) false;  // NOLINT(readability-simplify-boolean-expr)
#undef TILEFUSE_MATCH
}

}  // namespace tilefuse::contract
