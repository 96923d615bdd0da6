"""Types with fewer values than the device's floats have. A tensor of one is floats that hold only those values."""

from __future__ import annotations

import math
from typing import Any

import ml_dtypes
import numpy as np

from tilefuse.onnx_reader.call import Call, Operand

_FP32_MANTISSA_BITS = 23


def wrapped(call: Call, x: Operand, dtype: np.dtype[Any]) -> Operand:
    """Integers of up to 16 bits go round, as they do in hardware."""
    if dtype.itemsize > 2 or "int" not in dtype.name:
        return x
    limits = ml_dtypes.iinfo(dtype)
    least, period = int(limits.min), 2**limits.bits
    turns = call.op("floor", call.op("mul", call.op("sub", x, least), 1 / period))
    return call.op("sub", x, call.op("mul", turns, period))


def zeroed(call: Call, x: Operand, dtype: np.dtype[Any]) -> Operand:
    """The standard leaves open what a float outside an integer's range gives. For 4 and 2 bits, its reference has 0."""
    limits = ml_dtypes.iinfo(dtype)
    return call.op("where", call.op("eq", call.op("clamp", x, min=int(limits.min), max=int(limits.max)), x), x, 0)


def rounded(call: Call, x: Operand, dtype: np.dtype[Any], *, saturates: bool) -> Operand:
    """To the nearest value of a float of 8 or 4 bits, with ties to even."""
    call.context.exact_nodes.add(call.origin)
    limits = ml_dtypes.finfo(dtype)
    largest, step = float(limits.max), float(limits.smallest_subnormal)
    # What the type makes of them: itself, the largest value, NaN or zero.
    infinity, nan = np.array([math.inf, math.nan], np.float32).astype(dtype).astype(float)
    bound = largest if saturates or infinity == largest else 2 * largest
    inside = call.op("clamp", x, min=-bound, max=bound)
    # Veltkamp's splitting: fp32's own rounding of the product drops the low bits.
    spread = call.op("mul", inside, 2.0 ** (_FP32_MANTISSA_BITS - limits.nmant) + 1)
    normal = call.op("sub", spread, call.op("sub", spread, inside))
    subnormal = call.op("mul", call.op("round", call.op("mul", inside, 1 / step)), step)
    y = call.op("where", call.op("lt", call.op("abs", inside), float(limits.smallest_normal)), subnormal, normal)
    if bound > largest:
        y = call.op("where", call.op("gt", call.op("abs", y), largest), call.op("mul", y, infinity), y)
    return call.op("where", call.op("isnan", x), nan, y)
