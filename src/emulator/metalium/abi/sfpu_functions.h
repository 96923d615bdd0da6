// The functions that the emulated SFPU knows. Compiled into kernels and into the emulator.
#pragma once

#include <cstdint>

namespace tilefuse::abi {

/// Each takes up to four operands (a, b, c, d). Any of them but the first may be a scalar, so one function serves
/// `gt_binary_tile`, `unary_gt_tile` and `gtz_tile`, for floats and for integers.
enum class Sfpu : std::uint8_t {
    None,

    // Moves and selections
    Copy,
    Fill,      // of its one scalar; reads no tile
    Where,     // a != 0 ? b : c
    Mask,      // b != 0 ? a : c
    Typecast,  // (a, from format, to format, DEST is fp32)

    // Arithmetic
    Add,
    Subtract,
    ReverseSubtract,
    Multiply,
    Divide,
    ReverseDivide,  // (a, b, upstream's RoundingMode)
    FloorDivide,
    TruncatingDivide,
    Remainder,  // with the divisor's sign
    Fmod,       // with the dividend's sign
    Negate,
    Abs,
    Sign,
    SignBit,
    Square,
    Max,
    Min,
    Clamp,  // a to [b, c]
    MultiplyAdd,
    AddProduct,   // a + d * b * c
    AddQuotient,  // a + d * b / c
    Lerp,         // from a to b by c
    Normalize,    // (a - b) * c
    Average,      // a fold only
    Floor,
    Ceil,
    Trunc,
    Frac,
    Round,      // to b decimals
    NextAfter,  // towards b, in steps of c units of fp32's last place

    // Comparisons, which give 1 or 0
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    IsInf,
    IsNan,
    IsFinite,
    IsClose,       // with relative tolerance c and absolute tolerance d
    IsCloseOrNan,  // also if both are NaN

    // Integers
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Gcd,
    Lcm,

    // Powers and logarithms
    Exp,
    Exp2,
    Expm1,
    Log,
    ScaledLog,  // times b
    Log1p,
    LogAddExp,
    LogAddExp2,
    XLogY,
    Reciprocal,
    Sqrt,
    Rsqrt,
    Cbrt,
    Power,
    ReversePower,
    IntegerPower,

    // Trigonometry and special functions
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
    ErfInverse,
    BesselI0,
    BesselI1,

    // Activations
    Gelu,
    GeluTanh,
    GeluDerivative,
    TanhDerivative,
    Sigmoid,
    LogSigmoid,
    Silu,
    Mish,
    LeakyRelu,
    Elu,
    Celu,
    Selu,      // scale b, alpha c
    Softplus,  // beta b, its reciprocal c, threshold d
    Softsign,
    Softcap,
    SoftShrink,
    HardShrink,
    TanhShrink,
    HardSigmoid,
    HardMish,
    Heaviside,
    Threshold,  // a > b ? a : c
    SnakeBeta,

    // Random numbers, from a word that differs for each tile
    Random,   // (word, b, c): uniform from b to b + c; reads no tile
    Dropout,  // (a, word, probability out of 2^31, scale)

    Count,
};

}  // namespace tilefuse::abi
