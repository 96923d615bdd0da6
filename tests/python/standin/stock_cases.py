"""Calls of the stock operations, each with the same in PyTorch, on float64 or int64."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as functional

from tilefuse import ttnn

_random = np.random.default_rng(15)
SHAPE = (2, 35, 40)
A, B, C = 2 * _random.standard_normal((3, *SHAPE))
POSITIVE, INSIDE = np.abs(A) + 0.1, np.tanh(A) * 0.95
WHOLE, OTHER = np.round(A * 2), np.round(B * 2)
DIVISOR = np.where(OTHER == 0, 7, OTHER)
SPECIAL = np.choose(np.abs(WHOLE).astype(int) % 5, [A, np.inf, -np.inf, np.nan, 0])
WORDS, MORE_WORDS = _random.integers(-(2**31) + 1, 2**31, (2, *SHAPE), np.int32)
SMALL, SHIFTS = WORDS % 2001 - 1000, MORE_WORDS % 31
ROW, MATRIX = B[0, :1], _random.standard_normal((40, 24))
INDEX = np.argsort(_random.random(SHAPE), -1).astype(np.int32)[..., :9]
Q, K, V = _random.standard_normal((3, 1, 4, 40, 32))
Op = ttnn.UnaryOpType


@dataclass
class Case:
    """Arrays among the arguments become tiled tensors: int32, or else fp32."""

    name: str
    reference: Callable
    arguments: tuple
    keywords: dict
    #: Of each element, relative to its size plus the result's RMS.
    tolerance: float


def case(name, reference, *arguments, tolerance=2e-6, **keywords):
    return Case(name, reference, arguments, keywords, tolerance)


def exact(name, reference, *arguments, **keywords):
    return Case(name, reference, arguments, keywords, 0)


def as_in_torch(names, *arguments, **keywords):
    def find(name):
        return next(getattr(each, name) for each in (torch, functional, torch.special) if hasattr(each, name))

    return [case(name, find(name), *arguments, **keywords) for name in names.split()]


def wrapped(function):
    return lambda *operands: (function(*operands) + 2**31) % 2**32 - 2**31


def attention(q, k, v, is_causal=True, attn_mask=None):
    return functional.scaled_dot_product_attention(q, k, v, attn_mask, is_causal=is_causal, enable_gqa=True)


def layer_norm(x, weight=None, bias=None, residual_input_tensor=0):
    norm = functional.layer_norm(x + residual_input_tensor, [40], eps=1e-12)
    return norm * (1 if weight is None else weight) + (0 if bias is None else bias)


def heads(x, num_heads, num_kv_heads):
    q, k, v = x.reshape(2, 35, -1, 5).transpose(1, 2).split([num_heads, num_kv_heads, num_kv_heads], 1)
    return q, k.mT, v


#: The matrix unit cuts fp32 to 11 bits.
PRODUCT = 4e-3

UNARY = [
    *as_in_torch("abs asinh atan ceil cos cosh deg2rad erf erfc exp exp2 expm1 floor frac gelu hardsigmoid", A),
    *as_in_torch("hardswish i0 i1 mish neg rad2deg reciprocal relu relu6 round sigmoid sign signbit silu sin", A),
    *as_in_torch("sinh softplus softsign square tanh tanhshrink trunc hardtanh hardshrink softshrink", A),
    *as_in_torch("acos asin atanh erfinv tan", INSIDE),
    *as_in_torch("log log10 log1p log2 rsqrt sqrt", POSITIVE),
    *as_in_torch("isfinite isinf isnan isneginf isposinf", SPECIAL),
    *as_in_torch("logical_not", WHOLE),
    *as_in_torch("acosh", POSITIVE + 1),
    *as_in_torch("celu elu", A, alpha=0.5),
    *as_in_torch("selu", A, tolerance=2e-5),
    *as_in_torch("softplus", A, beta=2.0, threshold=3.0),
    *as_in_torch("round", WHOLE / 8 + 0.001, decimals=2),
    *as_in_torch("logit", INSIDE, eps=0.125),
    *as_in_torch("leaky_relu", A, 0.2),
    *as_in_torch("threshold", WHOLE, 1.0, -7.0),
    *as_in_torch("clamp clip", A, -1, 0.5),
    *as_in_torch("clamp", A, B, C),
    *(
        exact(f"{name}z", lambda x, name=name: getattr(x, name)(0), WHOLE)
        for name in ["eq", "ne", "lt", "le", "gt", "ge"]
    ),
    case("cbrt", lambda x: x.sign() * x.abs() ** (1 / 3), A),
    case("gelu", lambda x, variant: functional.gelu(x, approximate="tanh"), A, variant=ttnn.GeluVariant.Tanh),
    case("gelu", lambda x, **_: functional.gelu(x), A, fast_and_approximate_mode=True, tolerance=3e-2),
    case("hardmish", lambda x: x * (x + 2).clamp(0, 2) / 2, A),
    case("log_sigmoid", functional.logsigmoid, A),
    case("sigmoid_accurate", torch.sigmoid, A),
    case("swish", functional.silu, A),
    case("softcap", lambda x, beta: beta * (x / beta).tanh(), A, 3.0),
    case("rpow", lambda x, base: base**x, A, 1.5),
    case("rdiv", lambda x, value: value / x, A, 3.0),
    case("polyval", lambda x, _: 2 * x * x - x + 3, A, [2.0, -1.0, 3.0]),
    exact("identity", torch.clone, A),
    exact("fill", torch.full_like, SPECIAL, 2.5),
    exact("heaviside", lambda x, value: x.heaviside(torch.tensor(value).double()), WHOLE, 0.25),
    exact("relu_min", torch.clamp_min, A, 0.5),
    exact("relu_max", lambda x, most: x.clamp(0, most), A, 0.5),
    exact("logical_not_", torch.logical_not, WHOLE),
    case("unary_chain", lambda x, _: (x.relu() + 2) ** 1.5, A, [Op.RELU, (Op.ADD_UNARY_SFPU, 2), (Op.POWER, 1.5)]),
]

_ARITHMETIC = "add sub subtract mul multiply div divide"
_COMPARISONS = "eq ne lt le gt ge logical_and logical_or logical_xor"
_IN_PLACE = [
    *as_in_torch(f"{_ARITHMETIC} rsub logaddexp logaddexp2 ldexp", A, ROW),
    *as_in_torch(_COMPARISONS, WHOLE, OTHER),
    case("bias_gelu", lambda a, b: functional.gelu(a + b), A, B),
    case("squared_difference", lambda a, b: (a - b) ** 2, A, B),
]
BINARY = [
    *_IN_PLACE,
    *(Case(f"{each.name}_", each.reference, each.arguments, {}, each.tolerance) for each in _IN_PLACE),
    *as_in_torch("add sub mul div rsub", A, 3),
    *as_in_torch("sub div", 3, A),
    *as_in_torch("maximum minimum hypot atan2", A, B),
    *as_in_torch("pow", POSITIVE, INSIDE),
    *as_in_torch("pow", A, 3),
    *as_in_torch("xlogy", A, POSITIVE),
    *as_in_torch("remainder fmod", WHOLE, DIVISOR),
    *as_in_torch("div", WHOLE * 49, 49, rounding_mode="floor"),
    *as_in_torch("div", WHOLE, DIVISOR, rounding_mode="trunc"),
    *as_in_torch("isclose", SPECIAL, np.round(SPECIAL), rtol=0.125, atol=0.0625, equal_nan=True),
    *as_in_torch("addcmul addcdiv", A, B, POSITIVE, value=0.5),
    *as_in_torch("lerp", A, B, 0.25),
    exact("floor_div", torch.floor_divide, WHOLE, DIVISOR),
    case("div_no_nan", lambda a, b: (a / b).where(b != 0, 0), A, OTHER),
    case("addalpha", lambda a, b, alpha: a + alpha * b, A, B, 3.0),
    case("subalpha", lambda a, b, alpha: a - alpha * b, A, B, 3.0),
    case("mac", lambda a, b, c: a * b + c, A, B, C),
    exact("where", lambda mask, a, b: a.where(mask != 0, b), WHOLE, A, 2.0),
    exact("where", lambda mask, a, b: a.where(mask != 0, b), SMALL % 2, A, B),
]

INTEGER = [
    *(exact(name, wrapped(getattr(torch, name)), WORDS, MORE_WORDS[:, :1]) for name in ("add", "sub", "mul")),
    *as_in_torch("eq ne lt le gt ge maximum minimum bitwise_and bitwise_or bitwise_xor", WORDS, MORE_WORDS),
    *as_in_torch("abs neg sign relu bitwise_not", WORDS),
    *as_in_torch("remainder fmod gcd lcm", SMALL, SHIFTS + 1),
    *as_in_torch("div", SMALL, -7, rounding_mode="floor"),
    *as_in_torch("div", SMALL, -7, rounding_mode="trunc"),
    *as_in_torch("bitwise_right_shift", WORDS, SHIFTS),
    exact("bitwise_left_shift", wrapped(torch.bitwise_left_shift), WORDS, SHIFTS),
    exact("logical_left_shift", wrapped(torch.bitwise_left_shift), WORDS, 3),
    exact("logical_right_shift", lambda a, b: a % 2**32 >> b, WORDS, 3),
    exact("where", lambda mask, a, b: a.where(mask != 0, b), WHOLE, WORDS, -5),
    exact("pad", lambda x, _, value: functional.pad(x, (0, 3), value=value), WORDS, [(0, 3)], -123456789),
    exact("transpose", torch.transpose, WORDS, 1, 2),
    exact("concat", torch.cat, [WORDS, MORE_WORDS], 1),
    exact("tril", torch.tril, WORDS),
]

LAYOUT = [
    exact("permute", torch.permute, A, (2, 0, 1)),
    exact("transpose", torch.transpose, A, 0, -1),
    exact("reshape", torch.reshape, A, (7, -1, 8)),
    exact("view", torch.reshape, A, (2, 1, 35, 40)),
    exact("experimental.view", torch.reshape, A, (1, 2, 35, 40)),
    exact("unsqueeze", torch.unsqueeze, A, -1),
    exact("unsqueeze_to_4D", lambda x: x[None], A),
    exact("squeeze", torch.squeeze, A[:1, :, :1]),
    exact("concat", torch.cat, [A, B[..., :7]], -1),
    exact("stack", torch.stack, [A, B], 1),
    exact("slice", lambda x, *_: x[1:, 3:30:2, :-1], A, [1, 3, 0], [2, 30, -1], [1, 2, 1]),
    exact("narrow", torch.narrow, A, 1, 5, 20),
    exact("split", torch.split, A, 16, -1),
    exact("split", torch.split, A, [5, 30], 1),
    exact("chunk", torch.chunk, A, 3, 1),
    exact("pad", lambda x, _, value: functional.pad(x, (1, 2, 0, 9), value=value), A, [(0, 9), (1, 2)], 1.5),
    exact("pad", lambda x, *_: functional.pad(x, (0, 24, 1, 28), value=-1), A, [2, 64, 64], [0, 1, 0], -1),
    exact("repeat", torch.Tensor.repeat, A, [2, 1, 1, 3]),
    exact("repeat_interleave", torch.repeat_interleave, A, 2, 1),
    exact("expand", torch.Tensor.expand, A[:, :1], [3, -1, 5, 40]),
    exact("roll", torch.roll, A, [1, -3], [1, 2]),
    exact("roll", torch.roll, A, 5),
    exact("tril", torch.tril, A, diagonal=-2),
    exact("triu", torch.triu, A, diagonal=3),
    exact("typecast", lambda x, _: x.trunc(), 100 * A, ttnn.int32),
    exact("to_dtype", lambda x, _: x.float().bfloat16(), A, ttnn.bfloat16),
    exact("copy", lambda a, _: a, A, B),
    *(
        exact(name, torch.clone, A)
        for name in ["clone", "reallocate", "tilize", "tilize_with_zero_padding", "untilize"]
    ),
    exact("sharded_to_interleaved", torch.clone, A),
    exact("interleaved_to_sharded", lambda x, _: x, A, ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG),
    exact("reshard", lambda x, _: x, A, ttnn.L1_BLOCK_SHARDED_MEMORY_CONFIG),
    exact("gather", torch.gather, A, -1, INDEX),
    exact("gather", torch.gather, WORDS, 1, INDEX % 35),
    exact("scatter", torch.scatter, A, 2, INDEX, B),
    exact("scatter", torch.scatter, WORDS, 1, np.arange(0, 27, 3).reshape(1, 9, 1), MORE_WORDS),
    case("scatter_add", torch.scatter_add, A, 1, INDEX % 35, B),
    exact("embedding", functional.embedding, INDEX[0], MATRIX),
]

LAYERS = [
    *as_in_torch("matmul", A, MATRIX, tolerance=PRODUCT),
    *as_in_torch("addmm", B[0, :, :24], A[0], MATRIX, alpha=0.5, beta=2.0, tolerance=PRODUCT),
    case(
        "matmul",
        lambda a, b, **_: a.mT @ b.mT,
        A,
        B.swapaxes(1, 2),
        transpose_a=True,
        transpose_b=True,
        tolerance=PRODUCT,
    ),
    case(
        "linear",
        lambda a, b, bias, activation: (a @ b + bias).relu(),
        *(A, MATRIX),
        bias=ROW[:, :24],
        activation="relu",
        tolerance=PRODUCT,
    ),
    case(
        "experimental.minimal_matmul",
        lambda x, w: torch.cat(x, -1) @ w,
        [A[..., :32], B[..., :8]],
        MATRIX,
        tolerance=PRODUCT,
    ),
    *as_in_torch("sum mean", A, [0, 2], True),
    *as_in_torch("sum", POSITIVE),
    *as_in_torch("var std", A, -1, tolerance=5e-6),
    *as_in_torch("argmax", A, 1),
    *as_in_torch("cumsum softmax", A, 1),
    *as_in_torch("glu", A),
    case("cumsum", lambda x, dim, **_: x.flip(dim).cumsum(dim).flip(dim), A, 2, reverse_order=True),
    case("max", lambda x, dim, scalar: (x * scalar).amax(dim), A, -1, scalar=-2.0),
    exact("min", torch.amin, A, 1),
    case("softmax_in_place", lambda x: x.softmax(-1), A),
    *(
        case(name, lambda x, scale, mask: (x * scale + mask).softmax(-1), A, 0.5, ROW)
        for name in ("scale_mask_softmax", "scale_mask_softmax_in_place")
    ),
    case("layer_norm", layer_norm, A, weight=ROW, bias=C[0, 0], residual_input_tensor=B),
    case("layer_norm", layer_norm, A, weight=ROW),
    case(
        "rms_norm",
        lambda x, weight, epsilon: functional.rms_norm(x, [40], weight, epsilon),
        A,
        weight=ROW[0],
        epsilon=0.5,
    ),
    *(
        case(name, lambda x, gate=gate: x[..., :20] * gate(x[..., 20:]), A)
        for name, gate in {"reglu": torch.relu, "geglu": functional.gelu, "swiglu": functional.silu}.items()
    ),
    case(
        "grid_sample",
        lambda x, grid: functional.grid_sample(x.movedim(3, 1), grid, align_corners=False).movedim(1, 3),
        *(A.reshape(2, 5, 7, 40), INSIDE[..., :6].reshape(2, 35, 3, 2)),
        tolerance=1e-5,
    ),
    exact("transformer.concatenate_heads", lambda x: x.transpose(1, 2).flatten(2), Q),
    exact("experimental.nlp_concat_heads", lambda x: x.transpose(1, 2).flatten(2)[:, None], Q),
    exact("experimental.nlp_create_qkv_heads", heads, A[:, None], num_heads=4, num_kv_heads=2),
    case("transformer.scaled_dot_product_attention", attention, Q, K[:, :2], V[:, :2], tolerance=1e-2),
    case(
        "transformer.scaled_dot_product_attention",
        attention,
        *(Q, K, V),
        is_causal=False,
        attn_mask=np.where(_random.random((1, 1, 40, 40)) < 0.3, -math.inf, 0),
        tolerance=1e-2,
    ),
]

for _case in INTEGER:
    _case.tolerance = 0
CASES = [*UNARY, *BINARY, *INTEGER, *LAYOUT, *LAYERS]
