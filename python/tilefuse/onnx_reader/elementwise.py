"""ONNX's element-wise operators."""

from __future__ import annotations

import functools
import math

import numpy as np
import onnx

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Results, extents_of, translates
from tilefuse.onnx_reader.narrow_types import rounded, wrapped, zeroed

HEADING = "Element-wise"

#: The elements of a constant that stands for a node of the graph.
_MOST_FIXED = 2**24
_SAME_OPERANDS = {
    **{name: name.lower() for name in ("Add", "Sub", "Mul", "Neg", "Abs", "Sign", "Floor", "Ceil", "Round")},
    **{name: name.lower() for name in ("Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh")},
    **{name: name.lower() for name in ("Reciprocal", "Sqrt", "Exp", "Log", "Sin", "Cos", "Erf", "IsNaN")},
    **{name: name.lower() for name in ("Relu", "Sigmoid", "Softplus", "Tanh", "HardSwish")},
    "And": "minimum",
    "Or": "maximum",
    "Not": "logical_not",
    "Equal": "eq",
    "Less": "lt",
    "LessOrEqual": "le",
    "Greater": "gt",
    "GreaterOrEqual": "ge",
}


@translates(*_SAME_OPERANDS)
def _same_operands(call: Call) -> Results:
    result = call.op(_SAME_OPERANDS[call.node.op_type], *call.operands)
    return wrapped(call, result, result.dtype) if call.node.op_type in ("Add", "Sub", "Mul", "Neg", "Abs") else result


@translates("Where")
def _where(call: Call) -> Results:
    """Between equal constants the condition chooses nothing, so all that follows from them is constant too."""
    condition, x, y = call[0], call[1], call[2]
    shape = np.broadcast_shapes(condition.shape, x.shape, y.shape)
    can_be_fixed = extents_of(condition) == condition.shape and math.prod(shape) <= _MOST_FIXED
    if can_be_fixed and isinstance(x, np.ndarray) and isinstance(y, np.ndarray) and np.all(x == y):
        return np.broadcast_to(x, shape).copy()
    return call.op("where", condition, x, y)


@translates("Div")
def _divide(call: Call) -> Results:
    return call.op("quotient" if call[0].dtype.kind in "iu" else "div", call[0], call[1])


@translates("Identity", "Dropout", outputs=2, note="Inference only.", seed=ANY, ratio=ANY)
def _identity(call: Call) -> Results:
    if call.fixed(2, "training_mode"):
        raise InvalidInput("training_mode is not supported")
    return [call.reshape(call[0], call[0].shape), np.broadcast_to(True, call[0].shape)]


@translates("Sum", "Mean", "Max", "Min")
def _variadic(call: Call) -> Results:
    name = {"Max": "maximum", "Min": "minimum"}.get(call.node.op_type, "add")
    operands = [call[index] for index in range(len(call.operands))]
    total = functools.reduce(lambda a, b: call.op(name, a, b), operands)
    return call.op("div", total, len(operands)) if call.node.op_type == "Mean" else total


@translates("Pow", note="The base is a float.")
def _power(call: Call) -> Results:
    exponent, floats = call[1], np.dtype(np.float32)
    return call.op(
        "pow", call[0], exponent.astype(floats) if isinstance(exponent, np.ndarray) else call.cast(exponent, floats)
    )


@translates("Xor")
def _xor(call: Call) -> Results:
    return call.op("logical_not", call.op("eq", call[0], call[1]))


@translates("Clip", min=ANY, max=ANY)
def _clip(call: Call) -> Results:
    if call.opset < 11:
        return call.op("clamp", call[0], min=call.attribute("min"), max=call.attribute("max"))
    x = call.reshape(call[0], call[0].shape)
    for index, name in ((1, "maximum"), (2, "minimum")):
        if (bound := call.optional(index)) is not None:
            x = call.op(name, x, call.reshape(bound, ()))
    return x


@translates("LeakyRelu", alpha=ANY)
def _leaky_relu(call: Call) -> Results:
    return call.op("leaky_relu", call[0], negative_slope=call.attribute("alpha", 0.01))


@translates("PRelu")
def _prelu(call: Call) -> Results:
    return call.op("add", call.op("relu", call[0]), call.op("mul", call.op("minimum", call[0], 0), call[1]))


@translates("Elu", alpha=ANY)
def _elu(call: Call) -> Results:
    return call.op("elu", call[0], alpha=call.attribute("alpha", 1.0))


@translates("Selu", alpha=ANY, gamma=ANY)
def _selu(call: Call) -> Results:
    return call.op(
        "mul", call.op("elu", call[0], alpha=call.attribute("alpha", 1.6732632)), call.attribute("gamma", 1.050701)
    )


@translates("Celu", alpha=ANY)
def _celu(call: Call) -> Results:
    alpha = call.attribute("alpha", 1.0)
    if alpha <= 0:
        raise InvalidInput(f"alpha must be positive, but is {alpha}")
    return call.op("mul", call.op("elu", call.op("div", call[0], alpha)), alpha)


@translates("ThresholdedRelu", alpha=ANY)
def _thresholded_relu(call: Call) -> Results:
    return call.op("where", call.op("gt", call[0], call.attribute("alpha", 1.0)), call[0], 0)


@translates("Softsign")
def _softsign(call: Call) -> Results:
    return call.op("div", call[0], call.op("add", call.op("abs", call[0]), 1))


@translates("HardSigmoid", alpha=ANY, beta=ANY)
def _hard_sigmoid(call: Call) -> Results:
    alpha, beta = call.attribute("alpha", 0.2), call.attribute("beta", 0.5)
    if math.isclose(alpha, 1 / 6, rel_tol=1e-5) and beta == 0.5:
        return call.op("hardsigmoid", call[0])
    return call.op("clamp", call.op("add", call.op("mul", call[0], alpha), beta), min=0, max=1)


@translates("Gelu", approximate=("none", "tanh"))
def _gelu(call: Call) -> Results:
    return call.op("gelu", call[0], approximate=call.attribute("approximate", "none"))


@translates("Swish", alpha=ANY)
def _swish(call: Call) -> Results:
    return call.op("mul", call[0], call.op("sigmoid", call.op("mul", call[0], call.attribute("alpha", 1.0))))


@translates("Mish")
def _mish(call: Call) -> Results:
    return call.op("mul", call[0], call.op("tanh", call.op("softplus", call[0])))


@translates("Cast", "CastLike", note="Not to or from text or FLOAT8E8M0.", to=ANY, saturate=ANY, round_mode=ANY)
def _cast(call: Call) -> Results:
    x, is_named = call[0], call.node.op_type == "Cast"
    dtype = onnx.helper.tensor_dtype_to_np_dtype(call.attribute("to")) if is_named else call[1].dtype
    result = call.cast(x, dtype)
    if "float" in dtype.name and dtype.itemsize == 1:
        return rounded(call, result, dtype, saturates=call.attribute("saturate", 1))
    if "int" in x.dtype.name:
        return result if np.can_cast(x.dtype, dtype) else wrapped(call, result, dtype)
    return zeroed(call, result, dtype) if "int" in dtype.name and dtype.kind == "V" else result
