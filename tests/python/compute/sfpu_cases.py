"""Calls of the SFPU, with their results in NumPy. Operands a, b and c are in slots 0, 1 and 2, and the result in 0."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from compute_rig import Kernel, bits_of, in_dest

UNARY_HEADERS = """
    activations addcdiv addcmul binop_with_scalar bitwise bitwise_not cbrt clamp comp eltwise_unary elu erf_erfc erfinv
    exp fill fmod gelu hardmish hardtanh i0 i1 identity isinf_isnan lerp log1p logical_not mac mish negative prelu rdiv
    recip relu remainder rounding rpow rsqrt rsub selu shift snake_beta softcap softplus sqrt tanh_derivative tanhshrink
    threshold trigonometry typecast where dropout rand
"""
OTHER_HEADERS = """
    add_int_sfpu atan2 binary_bitwise_sfpu binary_comp binary_fmod binary_max_min binary_remainder binary_shift
    compute_kernel_api copy_dest_values div_int32_floor div_int32_sfpu eltwise_binary_sfpu gcd isclose lcm logaddexp
    logaddexp2 logsigmoid mask mul_int_sfpu nextafter sfpu_binary_bcast sub_int_sfpu xlogy
"""
HEADERS = [f"api/compute/eltwise_unary/{name}.h" for name in UNARY_HEADERS.split()]
HEADERS += [f"api/compute/{name}.h" for name in OTHER_HEADERS.split()]

# The operands of a case.
_random = np.random.default_rng(2)
SHAPE = (3, 32, 32)
ANY = _random.uniform(-4, 4, SHAPE)
POSITIVE = np.exp(ANY)
UNIT = ANY / 4.1
QUARTERS = _random.integers(-12, 13, SHAPE) / 4
SPECIAL = _random.choice([-np.inf, np.inf, np.nan, 0, 1.5, -2], SHAPE)
WORDS = _random.integers(-(2**31) + 1, 2**31, SHAPE)
SMALL = _random.integers(-9, 10, SHAPE) * _random.choice([1, 37, 1001], SHAPE)
NONZERO = np.where(SMALL == 0, 7, SMALL)
SHIFTS = np.stack([WORDS[0], *(WORDS[1:] % 32)])

erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)


def f(value):
    """A float as the API takes it."""
    return f"{int(bits_of(value)):#x}u"


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def gelu(a):
    return a * (1 + erf(a / np.sqrt(2))) / 2


def gelu_tanh(a):
    return a * (1 + np.tanh(np.sqrt(2 / np.pi) * (a + 0.044715 * a**3))) / 2


def slope(function, step=1e-6):
    return lambda a: (function(a + step) - function(a - step)) / (2 * step)


def inverse(function, grid):
    return lambda a: np.interp(a, function(grid), grid)


def only(part, values, others):
    result = np.array(others)
    result[part] = values[part]
    return result


@dataclass
class Case:
    call: str
    reference: Callable
    operands: np.ndarray = None
    init: str | None = None  # if it is not the call's name with `_init` for its template arguments and parameters
    compared: tuple = np.s_[:, :]

    def code(self, start="init_sfpu(0, 16);"):
        name, template = re.match(r"(\w+)(<.*>)?", self.call).groups("")
        init = self.init or f"{name}_init()"
        if "_pack" not in name:
            return start + in_dest(f"copy_block(0, 0, 0, 3); {init}; {self.call};")
        init = self.init or name.replace("_pack", "_init_pack") + f"{template}()"
        work = f"{init}; {self.call}; PACK(TTI_STALLWAIT(p_stall::STALL_PACK, p_stall::WAIT_SFPU)); pack_tile(0, 16);"
        return start + in_dest("copy_block(0, 0, 0, 3);", pack=work)

    def expected(self, operands):
        parameters = (
            [] if isinstance(self.reference, np.ufunc) else inspect.signature(self.reference).parameters.values()
        )
        arity = getattr(self.reference, "nin", sum(parameter.default is parameter.empty for parameter in parameters))
        with np.errstate(all="ignore"):
            return np.broadcast_to(self.reference(*operands[:arity]), (32, 32))


def kernel_of(cases, format_name, **config):
    bodies = {case.call: case.code() for case in cases}
    assert len(bodies) == len(cases)
    return Kernel(HEADERS, {0: format_name, 16: format_name}, bodies, config, to_dest=(0,), buffer_tiles=3)


COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
ARITHMETIC = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
SCALAR_INIT, ROUNDING_INIT = "binop_with_scalar_tile_init()", "rounding_op_tile_init()"
FLOAT32 = "<DataFormat::Float32>"

ACTIVATIONS = [
    Case("sigmoid_tile(0)", sigmoid),
    Case("tanh_tile(0)", np.tanh),
    Case("silu_tile(0)", lambda a: a * sigmoid(a)),
    Case("gelu_tile<false>(0)", gelu, init="gelu_tile_init<false>()"),
    Case("gelu_tanh_tile(0)", gelu_tanh),
    Case("hardsigmoid_tile(0)", lambda a: np.clip(a / 6 + 0.5, 0, 1)),
    Case(f"hardtanh_tile(0, {f(-1)}, {f(2)})", lambda a: np.clip(a, -1, 2)),
    Case(f"relu_max_tile(0, {f(2)})", lambda a: np.clip(a, 0, 2)),
    Case(f"selu_tile(0, {f(1.25)}, {f(1.5)})", lambda a: 1.25 * np.where(a > 0, a, 1.5 * np.expm1(a))),
    Case(f"softplus_tile(0, {f(2)}, {f(0.5)}, {f(5)})", lambda a: np.where(2 * a > 5, a, np.logaddexp(0, 2 * a) / 2)),
]

FLOAT_CASES = [
    *ACTIVATIONS,
    *(Case(case.call.replace("_tile", "_tile_pack"), case.reference) for case in ACTIVATIONS),
    Case("exp_tile(0)", np.exp),
    Case("exp_packthread_tile(0)", np.exp, init="exp_packthread_tile_init()"),
    Case("exp_tile<false, true>(0, VectorMode::RC, 0x3F00)", lambda a: np.exp(a / 2)),
    Case("exp_tile(0, VectorMode::R)", lambda a: only(np.s_[:16], np.exp(a), a)),
    Case("exp_tile(0, VectorMode::None)", lambda a: only(np.s_[:16, :16], np.exp(a), a)),
    Case("recip_tile(0, VectorMode::C)", lambda a: only(np.s_[:, :16], 1 / a, a)),
    Case("recip_tile(0)", np.reciprocal),
    Case("exp2_tile(0)", np.exp2),
    Case("expm1_tile(0)", np.expm1),
    Case("log_tile(0)", np.log, POSITIVE),
    Case(f"log_with_base_tile(0, {f(1 / np.log(10))})", np.log10, POSITIVE),
    Case("log1p_tile(0)", np.log1p, POSITIVE),
    Case("sqrt_tile(0)", np.sqrt, POSITIVE),
    Case("rsqrt_tile(0)", lambda a: a**-0.5, POSITIVE),
    Case("cbrt_tile(0)", np.cbrt),
    Case("square_tile(0)", np.square),
    Case(f"power_tile(0, {f(1.5)})", lambda a: a**1.5, POSITIVE),
    Case("power_iterative_tile(0, 3)", lambda a: a**3),
    Case(f"rpow_tile(0, {f(3)})", lambda a: 3**a),
    *(Case(f"{name}_tile(0)", getattr(np, name)) for name in ["sin", "cos", "sinh", "cosh"]),
    Case("tan_tile(0)", np.tan, UNIT),
    *(Case(f"a{name}_tile(0)", getattr(np, f"arc{name}"), UNIT) for name in ["sin", "cos", "tan", "sinh", "tanh"]),
    Case("acosh_tile(0)", np.arccosh, 1 + POSITIVE),
    Case("erf_tile<false>(0)", lambda a: erf(a), init="erf_tile_init<false>()"),
    Case("erfc_tile(0)", lambda a: erfc(a)),
    Case("erfinv_tile(0)", inverse(erf, np.linspace(-2, 2, 20_001)), UNIT),
    Case("i0_tile(0)", np.i0),
    Case("i1_tile(0)", slope(np.i0)),
    Case("gelu_derivative_tile(0)", slope(gelu)),
    Case("tanh_derivative_tile(0)", slope(np.tanh)),
    Case("mish_tile<false>(0)", lambda a: a * np.tanh(np.logaddexp(0, a)), init="mish_tile_init<false>()"),
    Case("hardmish_tile(0)", lambda a: a * np.clip(a / 2 + 1, 0, 1)),
    Case("relu_tile(0)", lambda a: np.maximum(a, 0)),
    Case(f"relu_min_tile(0, {f(1)})", lambda a: np.maximum(a, 1)),
    *(Case(f"{name}_tile(0, {f(0.25)})", lambda a: np.maximum(a, a / 4)) for name in ["leaky_relu", "prelu"]),
    Case(f"elu_tile(0, {f(2)})", lambda a: np.where(a > 0, a, 2 * np.expm1(a))),
    Case(f"celu_tile(0, {f(2)}, {f(0.5)})", lambda a: np.where(a > 0, a, 2 * np.expm1(a / 2))),
    Case("softsign_tile(0)", lambda a: a / (1 + abs(a))),
    Case(f"softcap_tile(0, {f(2)}, {f(0.5)})", lambda a: 2 * np.tanh(a / 2)),
    Case(f"softshrink_tile(0, {f(1)})", lambda a: a - np.clip(a, -1, 1), QUARTERS),
    Case(f"hardshrink_tile(0, {f(1)})", lambda a: a * (abs(a) > 1), QUARTERS),
    Case("tanhshrink_tile(0)", lambda a: a - np.tanh(a)),
    Case(f"heaviside_tile(0, {f(0.5)})", lambda a: np.heaviside(a, 0.5), QUARTERS),
    Case(f"threshold_tile(0, {f(1)}, {f(9)})", lambda a: np.where(a > 1, a, 9), QUARTERS),
    Case(f"clamp_tile(0, {f(-1)}, {f(2)})", lambda a: np.clip(a, -1, 2)),
    Case("identity_tile(0)", np.positive),
    Case("negative_tile(0)", np.negative),
    Case("abs_tile(0)", np.abs),
    Case("sign_tile(0)", np.sign, QUARTERS),
    Case("signbit_tile(0)", np.signbit),
    *(Case(f"{name}_tile(0)", getattr(np, name), QUARTERS, ROUNDING_INIT) for name in ["floor", "ceil", "trunc"]),
    Case("frac_tile(0)", lambda a: np.modf(a)[0], QUARTERS, ROUNDING_INIT),
    Case("round_tile(0, 0)", np.rint, QUARTERS, ROUNDING_INIT),
    Case("round_tile(0, 1)", lambda a: np.round(a, 1), QUARTERS, ROUNDING_INIT),
    *(
        Case(f"{name}_tile(0)", getattr(np, name), SPECIAL)
        for name in ["isinf", "isposinf", "isneginf", "isnan", "isfinite"]
    ),
    Case(f"logical_not_tile{FLOAT32}(0)", np.logical_not, QUARTERS),
    Case("fill_tile(0, 2.5f)", lambda: 2.5),
    Case(f"fill_tile_bitcast(0, {f(-3)})", lambda: -3, init="fill_tile_init()"),
    # With a scalar
    Case(f"add_unary_tile(0, {f(3)})", lambda a: a + 3, init=SCALAR_INIT),
    Case(f"sub_unary_tile(0, {f(3)})", lambda a: a - 3, init=SCALAR_INIT),
    Case(f"rsub_unary_tile(0, {f(3)})", lambda a: 3 - a, init=SCALAR_INIT),
    Case(f"mul_unary_tile(0, {f(3)})", lambda a: a * 3, init=SCALAR_INIT),
    Case(f"div_unary_tile(0, {f(1 / 3)})", lambda a: a / 3, init=SCALAR_INIT),
    Case(f"rsub_tile(0, {f(3)})", lambda a: 3 - a),
    Case(f"rdiv_tile(0, {f(3)})", lambda a: 3 / a),
    Case(f"rdiv_tile<RoundingMode::Trunc>(0, {f(7)})", lambda a: np.trunc(7 / a), QUARTERS + 0.125),
    Case(f"rdiv_tile<RoundingMode::Floor>(0, {f(7)})", lambda a: np.floor(7 / a), QUARTERS + 0.125),
    Case("fmod_tile(0)", lambda a: np.fmod(a, 2), init=f"fmod_tile_init({f(2)}, {f(0.5)})"),
    Case("remainder_tile(0)", lambda a: a % 2, init=f"remainder_tile_init({f(2)}, {f(0.5)})"),
    Case(f"unary_max_tile(0, {f(1)})", lambda a: np.maximum(a, 1)),
    Case(f"unary_min_tile(0, {f(1)})", lambda a: np.minimum(a, 1)),
    *(
        Case(f"unary_{name}_tile(0, {f(1)})", lambda a, test=test: test(a, 1), QUARTERS)
        for name, test in COMPARISONS.items()
    ),
    *(Case(f"{name}z_tile(0)", lambda a, test=test: test(a, 0), QUARTERS) for name, test in COMPARISONS.items()),
    # Of several slots
    *(Case(f"{name}_binary_tile(0, 1, 0)", test, QUARTERS) for name, test in COMPARISONS.items()),
    Case("add_binary_tile(1, 2, 0)", lambda _, b, c: b + c),
    Case("sub_binary_tile(0, 1, 0)", np.subtract),
    Case("rsub_binary_tile(0, 1, 0)", lambda a, b: b - a),
    Case("mul_binary_tile(0, 1, 0)", np.multiply),
    Case("div_binary_tile(0, 1, 0)", np.divide),
    Case("power_binary_tile(0, 1, 0)", np.power, abs(ANY)),
    Case("fmod_binary_tile(0, 1, 0)", np.fmod, QUARTERS + 0.125),
    Case("remainder_binary_tile(0, 1, 0)", np.remainder, QUARTERS + 0.125),
    Case("binary_max_tile(0, 1, 0)", np.maximum),
    Case("binary_min_tile(0, 1, 0)", np.minimum),
    Case("atan2_binary_tile(0, 1, 0)", np.arctan2),
    Case("logaddexp_binary_tile(0, 1, 0)", np.logaddexp),
    Case("logaddexp2_binary_tile(0, 1, 0)", np.logaddexp2),
    Case("xlogy_binary_tile(0, 1, 0)", lambda a, b: a * np.log(b), POSITIVE),
    Case("logsigmoid_tile(0, 1, 0)", lambda a: np.log(sigmoid(a)), np.stack([ANY[0], np.exp(-ANY[0]), ANY[2]])),
    Case(f"isclose_binary_tile(0, 1, 0, {f(0.5)}, {f(0.25)})", lambda a, b: np.isclose(a, b, 0.5, 0.25), QUARTERS),
    Case("isclose_binary_tile<true>(0, 1, 0, 0, 0)", lambda a, b: np.isclose(a, b, 0, 0, True), SPECIAL),
    Case(f"copy_dest_values{FLOAT32}(2, 0)", lambda _, __, c: c),
    Case(f"where_tile{FLOAT32}(0, 1, 2, 0)", lambda a, b, c: np.where(a, b, c), QUARTERS),
    Case("mask_tile(0, 1)", lambda a, b: np.where(b, a, 0), np.stack([SPECIAL[0], *QUARTERS[1:]])),
    Case("mask_posinf_tile(0, 1)", lambda a, b: np.where(b, a, np.inf), QUARTERS, "mask_tile_init()"),
    Case(f"mac_tile{FLOAT32}(0, 1, 2, 0)", lambda a, b, c: a * b + c, init=f"mac_tile_init{FLOAT32}()"),
    Case(f"lerp_tile{FLOAT32}(0, 1, 2, 0)", lambda a, b, c: a + c * (b - a)),
    Case(f"addcmul_tile{FLOAT32}(0, 1, 2, 0, {f(3)})", lambda a, b, c: a + 3 * b * c),
    Case(f"addcdiv_tile{FLOAT32}(0, 1, 2, 0, {f(3)})", lambda a, b, c: a + 3 * b / c),
    Case(f"snake_beta_tile{FLOAT32}(0, 1, 2, 0)", lambda a, b, c: a + np.sin(a * b) ** 2 / c),
]

# Broadcasts and reductions
for _name, _operation in ARITHMETIC.items():
    for _axis, _part in {"col": np.s_[:, :1], "row": np.s_[:1]}.items():
        FLOAT_CASES.append(
            Case(f"sfpu_{_name}_bcast_{_axis}(0, 1)", lambda a, b, op=_operation, part=_part: op(a, b[part]))
        )
COLUMN_INIT = "sfpu_bcast_col_init()"
FLOAT_CASES += [
    Case(
        "sfpu_bcast<BroadcastType::ROW, EltwiseBinaryType::ELWSUB>(0, 2)",
        lambda a, _, c: a - c[:1],
        init="sfpu_bcast_row_init()",
    ),
    Case(
        "sfpu_normalize_bcast_col(0, 1, 2)",
        lambda a, b, c: (a - b[:, :1]) * c[:, :1],
        init="sfpu_bcast_init<BroadcastType::COL>()",
    ),
    Case("sfpu_normalize_bcast_col_two_tiles(3, 0, 1, 2)", lambda a, b, c: (a - b[:, :1]) * c[:, :1], init=COLUMN_INIT),
    Case(
        "sfpu_residual_normalize_bcast_col(0, 1, 2, 2)",
        lambda a, b, c: (a + b - c[:, :1]) * c[:, :1],
        QUARTERS,
        COLUMN_INIT,
    ),
    Case("sfpu_normalize_bcast_scalar(0, 1, 2)", lambda a, b, c: (a - b[0, 0]) * c[0, 0]),
]


def reductions(format_name, operands):
    for pool, fold in {"SUM": np.sum, "MAX": np.max, "MIN": np.min}.items():
        how = f"PoolType::{pool}, DataFormat::{format_name}"
        init = f"sfpu_reduce_init<{how}>()"
        yield Case(f"sfpu_reduce<{how}>(0)", lambda a, fold=fold: fold(a, 0), operands, init, np.s_[:1])
        rows = f"sfpu_reduce<{how}, ReduceDim::REDUCE_ROW>(0, 3, 1)"
        yield Case(rows, lambda a, b, c, fold=fold: fold([a, b, c], (0, 2))[:, None], operands, init, np.s_[:, :1])


AVERAGE = "<PoolType::AVG, DataFormat::Float32>"
FLOAT_CASES += [
    *reductions("Float32", QUARTERS),
    Case(f"sfpu_reduce{AVERAGE}(0)", lambda a: a.mean(0), QUARTERS, f"sfpu_reduce_init{AVERAGE}()", np.s_[:1]),
]


def integer_cases(format_name):
    """For the calls that take the format as a template argument. The operands come widened to 64 bits."""
    how = f"<DataFormat::{format_name}>"
    bitwise = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
    return [
        Case(f"add_int_tile{how}(0, 1, 0)", np.add),
        Case(f"sub_int_tile{how}(0, 1, 0)", np.subtract),
        Case(f"rsub_int_tile{how}(0, 1, 0)", lambda a, b: b - a),
        Case(f"mul_int_tile{how}(0, 1, 0)", np.multiply, init=f"mul_int_tile_init{how}()"),
        *(
            Case(f"{name}_int_tile{how}(0, 1, 0)", test, SMALL, f"{name}_int_tile_init{how}()")
            for name, test in COMPARISONS.items()
        ),
        *(Case(f"bitwise_{name}_tile{how}(0, 0x5a0f)", lambda a, op=op: op(a, 0x5A0F)) for name, op in bitwise.items()),
        *(
            Case(f"bitwise_{name}_binary_tile{how}(0, 1, 0)", op, init="binary_bitwise_tile_init()")
            for name, op in bitwise.items()
        ),
        Case(f"left_shift_tile{how}(0, 5)", lambda a: a << 5),
        Case(f"right_shift_tile{how}(0, 5)", lambda a: a >> 5),
        Case(f"binary_left_shift_tile{how}(0, 1, 0)", np.left_shift, SHIFTS, "binary_shift_tile_init()"),
        Case(f"binary_right_shift_tile{how}(0, 1, 0)", np.right_shift, SHIFTS, "binary_shift_tile_init()"),
        Case(
            f"binary_logical_right_shift_tile{how}(0, 1, 0)",
            lambda a, b: a % 2**32 >> b,
            SHIFTS,
            "binary_shift_tile_init()",
        ),
        Case(f"logical_not_tile{how}(0)", np.logical_not, SMALL),
        Case(f"fill_tile_int{how}(0, 40000)", lambda: 40000, init="fill_tile_init()"),
        Case(f"relu_min_tile_{format_name.lower()}(0, 9)", lambda a: np.maximum(a, 9), SMALL, "relu_min_tile_init()"),
        Case(f"relu_max_tile_{format_name.lower()}(0, 9)", lambda a: np.clip(a, 0, 9), SMALL, "relu_max_tile_init()"),
        *(
            Case(
                f"{name}z_tile_{format_name.lower()}(0)",
                lambda a, test=COMPARISONS[name]: test(a, 0),
                SMALL,
                f"{name}z_tile_init()",
            )
            for name in (COMPARISONS if format_name == "Int32" else ["eq", "ne"])
        ),
    ]


def earlier_names(suffix, *names):
    for name in names:
        init = "mul_int32_tile_init()" if name == "mul" else f"{name}_int_tile_init()"
        yield Case(f"{name}_{suffix}_tile(0, 1)", ARITHMETIC[name], init=init)


def extremes(suffix):
    for name, pick in {"max": np.maximum, "min": np.minimum}.items():
        yield Case(f"unary_{name}_{suffix}_tile(0, 9)", lambda a, pick=pick: pick(a, 9), SMALL)
        yield Case(f"binary_{name}_{suffix}_tile(0, 1, 0)", pick)


INTEGER_CASES = {
    "Int32": [
        *integer_cases("Int32"),
        *extremes("int32"),
        *earlier_names("int32", "add", "sub", "mul"),
        Case("bitwise_and_tile(0, 12); bitwise_or_tile(0, 1); bitwise_xor_tile(0, 5)", lambda a: (a & 12 | 1) ^ 5),
        *reductions("Int32", SMALL),
        *(
            Case(
                f"unary_{name}_tile_int32(0, -37)",
                lambda a, test=test: test(a, -37),
                SMALL,
                f"unary_{name}_tile_init()",
            )
            for name, test in COMPARISONS.items()
        ),
        Case("add_unary_tile_int32(0, 9)", lambda a: a + 9, init=SCALAR_INIT),
        Case("sub_unary_tile_int32(0, 9)", lambda a: a - 9, init=SCALAR_INIT),
        Case("rsub_unary_int32_tile(0, 9)", lambda a: 9 - a),
        Case("negative_tile_int32(0)", np.negative, init="negative_tile_init()"),
        Case("abs_tile_int32(0)", np.abs, init="abs_tile_init()"),
        Case("signbit_tile_int32(0)", lambda a: a < 0),
        Case("relu_tile_int32(0)", lambda a: np.maximum(a, 0), init="relu_tile_init()"),
        Case("clamp_tile_int32(0, -9, 40)", lambda a: np.clip(a, -9, 40), SMALL, "clamp_tile_init()"),
        Case("bitwise_not_tile(0)", np.invert),
        Case("div_int32_floor_tile(0, 1, 0)", np.floor_divide, NONZERO),
        Case("div_int32_trunc_tile(0, 1, 0)", lambda a, b: np.trunc(a / b), NONZERO),
        Case("div_int32_tile(0, 1, 0)", lambda a, b: bits_of(a / b), np.stack([SMALL[0], *(2 ** (WORDS[1:] % 9))])),
        Case("fmod_int32_tile(0, 1, 0)", np.fmod, NONZERO),
        Case("remainder_int32_tile(0, 1, 0)", np.remainder, NONZERO),
        Case("gcd_tile(0, 1, 0)", np.gcd, SMALL),
        Case("lcm_tile(0, 1, 0)", np.lcm, SMALL),
        Case("where_tile<DataFormat::Int32>(0, 1, 2, 0)", lambda a, b, c: np.where(a, b, c), SMALL),
        Case("mask_tile(0, 1, DataFormat::Int32)", lambda a, b: np.where(b, a, 0), SMALL),
    ],
    "UInt32": [
        *integer_cases("UInt32"),
        *extremes("uint32"),
        *earlier_names("uint32", "add"),
        Case("identity_tile_uint32(0)", np.positive, init="identity_tile_init()"),
        Case("remainder_tile_uint32(0, 1000)", lambda a: a % 1000),
        Case("remainder_uint32_tile(0, 1, 0)", np.remainder, NONZERO),
    ],
    "UInt16": [*integer_cases("UInt16"), *earlier_names("uint16", "add", "sub", "mul")],
}

FORMAT_VALUES = {"Float32": 0, "Float16_b": 5, "Int32": 8, "UInt16": 9, "UInt32": 24, "UInt8": 30}


def typecast(source, target, reference, operands):
    how = f"<{FORMAT_VALUES[source]}, {FORMAT_VALUES[target]}>"
    return Case(f"typecast_tile{how}(0)", reference, operands, f"typecast_tile_init{how}()")


def float_of(words):
    return words.astype(np.uint32).view(np.float32)


# These work on bits, which travel in a buffer of UInt32.
LARGE = bits_of(np.sinh(6 * ANY)).astype(np.int64)
BIT_CASES = [
    typecast("Float32", "Int32", lambda a: np.clip(np.trunc(float_of(a).astype(float)), -(2**31), 2**31 - 1), LARGE),
    typecast("Float32", "UInt32", lambda a: np.clip(np.trunc(float_of(a).astype(float)), 0, 2**32 - 1), LARGE),
    typecast("Float32", "UInt8", lambda a: np.trunc(float_of(a)) % 256, bits_of(100 * abs(ANY))),
    typecast("Float32", "Float16_b", lambda a: (a + 0x7FFF + (a >> 16 & 1)) >> 16 << 16, LARGE >> 14 << 14),
    typecast("Int32", "Float32", lambda a: bits_of(a.astype(np.int32)), WORDS),
    typecast("UInt32", "Float32", lambda a: bits_of(a), WORDS),
    typecast("Int32", "Float16_b", lambda a: (bits_of(a.astype(np.int32)) + 0x8000) >> 16 << 16, SMALL),
    typecast("Int32", "UInt8", lambda a: a % 256, WORDS),
    Case(
        "nextafter_binary_tile(0, 1, 0)",
        lambda a, b: bits_of(np.nextafter(float_of(a), float_of(b))),
        bits_of(QUARTERS + 0.125),
    ),
    Case("nextafter_bf16_binary_tile(0, 1, 0)", lambda a, b: a + np.sign(b - a) * 2**16, bits_of(QUARTERS + 4)),
]

CLAMPING = "InputClamping::ClampToNegative"
# The worst error of upstream's cheap routines, relative to the result or to 1, whichever is larger.
APPROXIMATE_CASES = [
    (Case("exp_tile<true>(0)", np.exp, init="exp_tile_init<true>()"), 3e-2),
    (Case("exp_tile<true, true>(0)", lambda a: np.exp(a / 2), init=f"exp_tile_init<true, {f(0.5)}>()"), 3e-2),
    (
        Case(
            f"exp_tile<false, false, {CLAMPING}, 8, false>(0)",
            np.exp,
            init=f"exp_tile_init<false, {f(1)}, {CLAMPING}, false>()",
        ),
        5.7e-3,
    ),
    (Case("gelu_tile(0)", gelu), 2.3e-2),
    (Case("recip_tile(0)", np.reciprocal), 6e-3),
]

EARLIER_CASES = [
    Case("exp_tile<true, true>(0)", np.exp, init="exp_tile_init<true, true>()"),
    Case(
        "exp_tile<true>(0, int(VectorMode::RC))", lambda a: np.exp(a / 2), init=f"exp_tile_init<true, true, {f(0.5)}>()"
    ),
    Case("recip_tile<true>(0)", np.reciprocal, init="recip_tile_init<true>()"),
    Case("recip_tile(0, int(VectorMode::RC))", np.reciprocal),
    Case("rsqrt_tile<true>(0)", lambda a: a**-0.5, POSITIVE, "rsqrt_tile_init<true>()"),
    Case("exp_tile<false, false, true>(0, int(VectorMode::RC), 0x4000)", lambda a: np.exp(2 * a)),
    Case("max_tile(0, 1)", np.maximum),
    Case("copy_dest_values(1, 0)", lambda _, b: b),
    *(
        Case(f"{name}_binary_tile(0, 1)", op)
        for name, op in {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}.items()
    ),
]

ROUNDING_CASES = [
    Case("add_binary_tile(0, 1, 0)", np.add),
    Case("add_binary_tile<DstRoundingMode::NearestEven>(0, 1, 0)", np.add),
    Case("mul_binary_tile(0, 1, 0)", np.multiply),
    Case(f"mul_unary_tile(0, {f(3)})", lambda a: a * 3, init=SCALAR_INIT),
    Case(f"rsub_unary_tile(0, {f(3)})", lambda a: 3 - a, init=SCALAR_INIT),
]

RANDOM_CASES = [
    Case(f"rand_tile(0, {f(2)}, {f(4)})", None, init="rand_tile_init(7)"),
    Case(f"rand_tile(1, 0, 0); rand_tile(0, {f(2)}, {f(4)})", None, init="rand_tile_init(7)"),
    Case(f"rand_tile(0, {f(2)}, {f(4)}); /* another stream */", None, init="rand_tile_init(7, 1)"),
    Case(f"dropout_tile(0, {2**31 // 4}, {f(2)})", None, init="dropout_kernel_init(7)"),
]

KERNELS = {
    "Float32": kernel_of(FLOAT_CASES, "Float32", fp32_dest_acc_en=True),
    "Float16_b": kernel_of(FLOAT_CASES, "Float16_b"),
    "Int32": kernel_of(INTEGER_CASES["Int32"], "Int32", fp32_dest_acc_en=True),
    "UInt32": kernel_of(INTEGER_CASES["UInt32"] + BIT_CASES, "UInt32", fp32_dest_acc_en=True),
    "UInt16": kernel_of(INTEGER_CASES["UInt16"], "UInt16"),
    "approximate": kernel_of(
        [case for case, _ in APPROXIMATE_CASES], "Float32", fp32_dest_acc_en=True, math_approx_mode=True
    ),
    "other": kernel_of(EARLIER_CASES + RANDOM_CASES, "Float32", fp32_dest_acc_en=True),
    "rounding": kernel_of(ROUNDING_CASES, "Float16_b"),
}
