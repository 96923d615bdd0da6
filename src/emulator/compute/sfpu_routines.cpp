#include "emulator/compute/sfpu_routines.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "emulator/compute/machine.h"
#include "emulator/compute/sfpu_lanes.h"

namespace tilefuse::emulator::compute {
namespace {

using enum abi::Sfpu;
using Fast = arithmetic::SfpuFunction;
using FastBinary = arithmetic::SfpuBinary;

constexpr Bits kSignBit = 0x80000000;
constexpr Integer kWordBits = 32;

// The kinds of entry in the table.

/// A few instructions, on registers alone.
constexpr SfpuFunction plain(abi::Sfpu id, std::string_view name, SfpuRoutine of_floats, SfpuRoutine of_integers = {},
                             abi::Sfpu shares_init = None) {
    return {.id = id, .name = name, .of_floats = of_floats, .of_integers = of_integers, .shares_init = shares_init};
}

constexpr SfpuFunction rounded(abi::Sfpu id, std::string_view name, SfpuRoutine of_floats,
                               SfpuRoutine of_integers = {}) {
    return {.id = id, .name = name, .of_floats = of_floats, .of_integers = of_integers, .rounds = true};
}

/// On the chip a series or an iteration. Here it is computed in double precision.
constexpr SfpuFunction series(abi::Sfpu id, std::string_view name, SfpuRoutine of_floats,
                              SfpuRoutine of_integers = {}) {
    SfpuFunction function = rounded(id, name, of_floats, of_integers);
    function.loads_constants = true;
    return function;
}

constexpr SfpuFunction simd(abi::Sfpu id, std::string_view name, Fast unary) {
    SfpuFunction function = series(id, name, {.operand_count = 1});
    function.unary = unary;
    return function;
}

constexpr SfpuFunction simd(abi::Sfpu id, std::string_view name, FastBinary binary, SfpuRoutine of_integers,
                            abi::Sfpu shares_init = None) {
    SfpuFunction function = plain(id, name, {.operand_count = 2}, of_integers, shares_init);
    function.binary = binary;
    return function;
}

/// Moves words of any format.
constexpr SfpuFunction move(abi::Sfpu id, std::string_view name, SfpuRoutine routine, bool loads_constants = false) {
    return {.id = id, .name = name, .of_floats = routine, .of_integers = routine, .loads_constants = loads_constants};
}

template <class Compare>
constexpr SfpuFunction comparison(abi::Sfpu id, std::string_view name) {
    return plain(id, name, each([](float a, float b) { return Compare{}(a, b) ? 1.0F : 0.0F; }),
                 each([](Integer a, Integer b) { return Integer{Compare{}(a, b)}; }));
}

// Formulas that are too long for the table.

float truth(bool holds) { return holds ? 1.0F : 0.0F; }

Integer wrapping_product(Integer a, Integer b) { return static_cast<Bits>(a) * static_cast<Bits>(b); }

// Upstream leaves an integer division by zero undefined. Here it gives zero.
Integer truncated_remainder(Integer a, Integer b) { return b == 0 ? 0 : a % b; }

template <class T>
T with_divisors_sign(T remainder, T divisor) {
    return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

Integer floored_quotient(Integer a, Integer b) { return b == 0 ? 0 : (a - with_divisors_sign(a % b, b)) / b; }

double reverse_quotient(double a, double b, Bits rounding) {
    enum class RoundingMode : std::uint8_t { Exact, Trunc, Floor };
    const double quotient = b / a;
    switch (static_cast<RoundingMode>(rounding)) {
        case RoundingMode::Trunc:
            return std::trunc(quotient);
        case RoundingMode::Floor:
            return std::floor(quotient);
        default:
            return quotient;
    }
}

double to_decimals(double a, Bits decimals) {
    constexpr std::int32_t kBeyondFloats = 60;
    const double scale = std::pow(10.0, std::clamp(static_cast<std::int32_t>(decimals), -kBeyondFloats, kBeyondFloats));
    return std::nearbyint(a * scale) / scale;
}

Bits next_after(float a, float b, Bits step) {
    if (a == b || std::isnan(a) || std::isnan(b)) {
        return std::bit_cast<Bits>(a == b ? b : a + b);
    }
    if (a == 0) {
        return step | (b < 0 ? kSignBit : 0);
    }
    return (a < b) == (a > 0) ? std::bit_cast<Bits>(a) + step : std::bit_cast<Bits>(a) - step;
}

bool is_close(float a, float b, float relative, float absolute) {
    return a == b || (std::isfinite(a - b) && std::abs(a - b) <= absolute + relative * std::abs(b));
}

double log_add_exp(double a, double b) {
    return a == b ? a + std::numbers::ln2 : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

double softplus(double a) { return log_add_exp(a, 0); }

double normal_distribution(double a) { return std::erfc(-a / std::numbers::sqrt2) / 2; }

double normal_density(double a) { return std::exp(-a * a / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2; }

/// Newton's method. erf is concave for positive arguments, so from zero it closes in without overshooting.
double inverse_erf(double y) {
    constexpr int kSteps = 32;
    if (!(std::abs(y) < 1)) {
        return std::abs(y) == 1 ? y * HUGE_VAL : NAN;
    }
    double x = 0;
    for (int step = 0; step < kSteps; ++step) {
        x -= (std::erf(x) - y) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
    }
    return x;
}

/// The modified Bessel function of the first kind, by its power series.
double bessel_i(int order, double x) {
    constexpr double kOverflowsFloat = 100;
    constexpr double kNegligible = 1e-12;
    const double half = std::clamp(x, -kOverflowsFloat, kOverflowsFloat) / 2;
    double term = order == 0 ? 1 : half;
    double sum = term;
    for (int k = 1; std::abs(term) > kNegligible * std::abs(sum); ++k) {
        term *= half * half / (k * (k + order));
        sum += term;
    }
    return sum;
}

constexpr std::array kFunctions{
    SfpuFunction{},
    move(Copy, "copy", each([](Bits a) { return a; })),
    plain(Fill, "fill", each([](float a) { return a; }), each([](Integer a) { return a; })),
    move(Where, "where", each([](Bits a, Bits b, Bits c) { return a != 0 ? b : c; }), true),
    move(Mask, "mask", each([](Bits a, Bits b, Bits c) { return b != 0 ? a : c; })),
    move(Typecast, "typecast", {typecast, 4, false}, true),

    simd(Add, "add", FastBinary::Add, each([](Integer a, Integer b) { return a + b; })),
    simd(Subtract, "subtract", FastBinary::Subtract, each([](Integer a, Integer b) { return a - b; }), Add),
    simd(ReverseSubtract, "reverse subtract", FastBinary::ReverseSubtract,
         each([](Integer a, Integer b) { return b - a; }), Add),
    simd(Multiply, "multiply", FastBinary::Multiply, each([](Integer a, Integer b) { return wrapping_product(a, b); }),
         Add),
    series(Divide, "divide", each([](float a, float b) { return a / b; }),
           each([](Integer a, Integer b) { return static_cast<float>(a) / static_cast<float>(b); })),
    series(ReverseDivide, "reverse divide", each([](double a, double b, Bits c) { return reverse_quotient(a, b, c); })),
    series(FloorDivide, "floor divide", {}, each([](Integer a, Integer b) { return floored_quotient(a, b); })),
    series(TruncatingDivide, "truncating divide", {}, each([](Integer a, Integer b) { return b == 0 ? 0 : a / b; })),
    series(Remainder, "remainder", each([](float a, float b) { return with_divisors_sign(std::fmod(a, b), b); }),
           each([](Integer a, Integer b) { return with_divisors_sign(truncated_remainder(a, b), b); })),
    series(Fmod, "fmod", each([](float a, float b) { return std::fmod(a, b); }),
           each([](Integer a, Integer b) { return truncated_remainder(a, b); })),
    plain(Negate, "negate", each([](float a) { return -a; }), each([](Integer a) { return -a; })),
    plain(Abs, "abs", each([](float a) { return std::abs(a); }), each([](Integer a) { return std::abs(a); })),
    plain(Sign, "sign", each([](float a) { return truth(a > 0) - truth(a < 0); })),
    plain(SignBit, "sign bit", each([](Bits a) { return truth((a & kSignBit) != 0); }),
          each([](Integer a) { return Integer{a < 0}; })),
    rounded(Square, "square", each([](float a) { return a * a; })),
    simd(Max, "max", FastBinary::Max, each([](Integer a, Integer b) { return std::max(a, b); })),
    simd(Min, "min", FastBinary::Min, each([](Integer a, Integer b) { return std::min(a, b); })),
    plain(Clamp, "clamp", each([](float a, float b, float c) { return std::min(std::max(a, b), c); }),
          each([](Integer a, Integer b, Integer c) { return std::min(std::max(a, b), c); })),
    rounded(MultiplyAdd, "multiply-add", each([](double a, double b, double c) { return a * b + c; })),
    rounded(AddProduct, "addcmul", each([](double a, double b, double c, double d) { return a + d * b * c; })),
    series(AddQuotient, "addcdiv", each([](double a, double b, double c, double d) { return a + d * b / c; })),
    rounded(Lerp, "lerp", each([](double a, double b, double c) { return a + c * (b - a); })),
    plain(Normalize, "normalize", each([](float a, float b, float c) { return (a - b) * c; }), {}, Add),
    plain(Average, "average", {}, {}, Add),
    plain(Floor, "floor", each([](float a) { return std::floor(a); }), {}, Round),
    plain(Ceil, "ceil", each([](float a) { return std::ceil(a); }), {}, Round),
    plain(Trunc, "trunc", each([](float a) { return std::trunc(a); }), {}, Round),
    plain(Frac, "frac", each([](float a) { return a - std::trunc(a); }), {}, Round),
    rounded(Round, "round", each([](double a, Bits b) { return to_decimals(a, b); })),
    plain(NextAfter, "nextafter", each([](float a, float b, Bits c) { return next_after(a, b, c); })),

    comparison<std::equal_to<>>(Equal, "equal"),
    comparison<std::not_equal_to<>>(NotEqual, "not equal"),
    comparison<std::less<>>(Less, "less"),
    comparison<std::less_equal<>>(LessEqual, "less or equal"),
    comparison<std::greater<>>(Greater, "greater"),
    comparison<std::greater_equal<>>(GreaterEqual, "greater or equal"),
    plain(IsInf, "isinf", each([](float a) { return truth(std::isinf(a)); })),
    plain(IsNan, "isnan", each([](float a) { return truth(std::isnan(a)); })),
    plain(IsFinite, "isfinite", each([](float a) { return truth(std::isfinite(a)); })),
    plain(IsClose, "isclose", each([](float a, float b, float c, float d) { return truth(is_close(a, b, c, d)); })),
    plain(IsCloseOrNan, "isclose", each([](float a, float b, float c, float d) {
              return truth(is_close(a, b, c, d) || (std::isnan(a) && std::isnan(b)));
          }),
          {}, IsClose),

    plain(And, "bitwise and", {}, each([](Integer a, Integer b) { return a & b; })),
    plain(Or, "bitwise or", {}, each([](Integer a, Integer b) { return a | b; }), And),
    plain(Xor, "bitwise xor", {}, each([](Integer a, Integer b) { return a ^ b; }), And),
    plain(ShiftLeft, "left shift", {}, each([](Integer a, Integer b) { return b >= 0 && b < kWordBits ? a << b : 0; })),
    plain(ShiftRight, "right shift", {},
          each([](Integer a, Integer b) { return a >> (b >= 0 && b < kWordBits ? b : kWordBits); }), ShiftLeft),
    series(Gcd, "gcd", {}, each([](Integer a, Integer b) { return std::gcd(a, b); })),
    series(Lcm, "lcm", {}, each([](Integer a, Integer b) {
               return a == 0 ? 0 : wrapping_product(std::abs(a) / std::gcd(a, b), std::abs(b));
           })),

    simd(Exp, "exp", Fast::Exp),
    series(Exp2, "exp2", each([](double a) { return std::exp2(a); })),
    series(Expm1, "expm1", each([](double a) { return std::expm1(a); })),
    simd(Log, "log", Fast::Log),
    series(ScaledLog, "log with base", each([](double a, double b) { return std::log(a) * b; })),
    series(Log1p, "log1p", each([](double a) { return std::log1p(a); })),
    series(LogAddExp, "logaddexp", each([](double a, double b) { return log_add_exp(a, b); })),
    series(LogAddExp2, "logaddexp2", each([](double a, double b) {
               return log_add_exp(a * std::numbers::ln2, b * std::numbers::ln2) * std::numbers::log2e;
           })),
    series(XLogY, "xlogy", each([](double a, double b) { return a * std::log(b); })),
    simd(Reciprocal, "reciprocal", Fast::Reciprocal),
    simd(Sqrt, "sqrt", Fast::Sqrt),
    simd(Rsqrt, "rsqrt", Fast::Rsqrt),
    series(Cbrt, "cbrt", each([](double a) { return std::cbrt(a); })),
    series(Power, "power", each([](double a, double b) { return std::pow(a, b); })),
    series(ReversePower, "reverse power", each([](double a, double b) { return std::pow(b, a); })),
    plain(IntegerPower, "integer power", each([](double a, Bits b) { return std::pow(a, b); })),

    series(Sin, "sin", each([](double a) { return std::sin(a); })),
    series(Cos, "cos", each([](double a) { return std::cos(a); })),
    series(Tan, "tan", each([](double a) { return std::tan(a); })),
    series(Asin, "asin", each([](double a) { return std::asin(a); })),
    series(Acos, "acos", each([](double a) { return std::acos(a); })),
    series(Atan, "atan", each([](double a) { return std::atan(a); })),
    series(Atan2, "atan2", each([](double a, double b) { return std::atan2(a, b); })),
    series(Sinh, "sinh", each([](double a) { return std::sinh(a); })),
    series(Cosh, "cosh", each([](double a) { return std::cosh(a); })),
    simd(Tanh, "tanh", Fast::Tanh),
    series(Asinh, "asinh", each([](double a) { return std::asinh(a); })),
    series(Acosh, "acosh", each([](double a) { return std::acosh(a); })),
    series(Atanh, "atanh", each([](double a) { return std::atanh(a); })),
    simd(Erf, "erf", Fast::Erf),
    series(Erfc, "erfc", each([](double a) { return std::erfc(a); })),
    series(ErfInverse, "erfinv", each([](double a) { return inverse_erf(a); })),
    rounded(BesselI0, "i0", each([](double a) { return bessel_i(0, a); })),
    series(BesselI1, "i1", each([](double a) { return bessel_i(1, a); })),

    simd(Gelu, "gelu", Fast::Gelu),
    simd(GeluTanh, "gelu tanh", Fast::GeluTanh),
    series(GeluDerivative, "gelu derivative",
           each([](double a) { return normal_distribution(a) + a * normal_density(a); })),
    series(TanhDerivative, "tanh derivative", each([](double a) { return std::pow(std::cosh(a), -2); })),
    simd(Sigmoid, "sigmoid", Fast::Sigmoid),
    plain(LogSigmoid, "logsigmoid", each([](double a, double /*exp_of_minus_a*/) { return -softplus(-a); })),
    series(Silu, "silu", each([](double a) { return a / (1 + std::exp(-a)); })),
    series(Mish, "mish", each([](double a) { return a * std::tanh(softplus(a)); })),
    plain(LeakyRelu, "leaky relu", each([](float a, float b) { return a < 0 ? a * b : a; })),
    rounded(Elu, "elu", each([](double a, double b) { return a < 0 ? b * std::expm1(a) : a; })),
    rounded(Celu, "celu", each([](double a, double b, double c) { return a < 0 ? b * std::expm1(a * c) : a; })),
    rounded(Selu, "selu", each([](double a, double b, double c) { return b * (a < 0 ? c * std::expm1(a) : a); })),
    rounded(Softplus, "softplus",
            each([](double a, double b, double c, double d) { return a * b > d ? a : c * softplus(a * b); })),
    series(Softsign, "softsign", each([](double a) { return a / (1 + std::abs(a)); })),
    series(Softcap, "softcap", each([](double a, double b, double c) { return b * std::tanh(a * c); })),
    plain(SoftShrink, "softshrink",
          each([](float a, float b) { return std::abs(a) <= b ? 0 : a - std::copysign(b, a); })),
    plain(HardShrink, "hardshrink", each([](float a, float b) { return std::abs(a) <= b ? 0 : a; })),
    series(TanhShrink, "tanhshrink", each([](double a) { return a - std::tanh(a); })),
    series(HardSigmoid, "hardsigmoid", each([](double a) { return std::clamp((a + 3) / 6, 0.0, 1.0); })),
    plain(HardMish, "hardmish", each([](double a) { return a * std::clamp(a + 2, 0.0, 2.0) / 2; })),
    plain(Heaviside, "heaviside", each([](float a, float b) { return a == 0 ? b : truth(a > 0); })),
    plain(Threshold, "threshold", each([](float a, float b, float c) { return a <= b ? c : a; })),
    series(SnakeBeta, "snake beta",
           each([](double a, double b, double c) { return a + std::pow(std::sin(a * b), 2) / c; })),

    plain(Random, "rand", {fill_randomly, 3}),
    plain(Dropout, "dropout", {drop_out, 4}),
};

constexpr bool is_in_order() {
    for (std::size_t i = 0; i < kFunctions.size(); ++i) {
        if (kFunctions[i].id != static_cast<abi::Sfpu>(i)) {
            return false;
        }
    }
    return kFunctions.size() == static_cast<std::size_t>(Count);
}
static_assert(is_in_order(), "the table is indexed by abi::Sfpu");

}  // namespace

const SfpuFunction& sfpu_function(abi::Sfpu id) {
    return kFunctions[static_cast<std::size_t>(checked(id, kFunctions.back().id))];
}

}  // namespace tilefuse::emulator::compute
