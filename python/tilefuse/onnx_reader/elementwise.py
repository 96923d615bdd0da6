"""ONNX's element-wise operators."""

from __future__ import annotations

import functools
import math

import numpy as np
import onnx

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Operand, Results, element_type, translates

HEADING = "Element-wise"

_SAME_OPERANDS = {
    **{name: name.lower() for name in ("Add", "Sub", "Mul", "Div", "Neg", "Abs", "Sign", "Floor", "Ceil", "Where")},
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
    return call.op(_SAME_OPERANDS[call.node.op_type], *call.operands)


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


@translates("Pow")
def _power(call: Call) -> Results:
    exponent = call[1]
    return call.op("pow", call[0], exponent.astype(np.float32) if isinstance(exponent, np.ndarray) else exponent)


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


def _cast(call: Call, wanted: _core.ElementType) -> Operand:
    value = call.value_of(call[0])
    if call.graph.type(value) == wanted:
        return call.reshape(call[0], call[0].shape)
    if wanted == _core.ElementType.Integer:
        raise InvalidInput("a cast to integers of what depends on an input is not supported")
    floats = call.dynamic(call.graph.as_float(value, call.origin))
    return floats if wanted == _core.ElementType.Float else call.op("gt", call.op("abs", floats), 0)


@translates("Cast", to=ANY, saturate=ANY, round_mode=ANY)
def _cast_to(call: Call) -> Results:
    return _cast(call, element_type(onnx.helper.tensor_dtype_to_np_dtype(call.attribute("to"))))


@translates("CastLike", saturate=ANY, round_mode=ANY)
def _cast_like(call: Call) -> Results:
    like = call[1]
    return _cast(call, element_type(like.dtype) if isinstance(like, np.ndarray) else call.graph.type(like.value))
