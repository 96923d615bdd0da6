"""ONNX's operators that combine the elements along axes."""

from __future__ import annotations

import numpy as np

from tilefuse.onnx_reader.call import ANY, Call, Operand, Results, translates

HEADING = "Reductions"

#: The function before the reduction, the reduction, and the function after it.
_REDUCTIONS = {
    "ReduceSum": (None, "sum", None),
    "ReduceMean": (None, "mean", None),
    "ReduceMax": (None, "amax", None),
    "ReduceMin": (None, "amin", None),
    "ReduceL1": ("abs", "sum", None),
    "ReduceL2": ("square", "sum", "sqrt"),
    "ReduceSumSquare": ("square", "sum", None),
    "ReduceLogSum": (None, "sum", "log"),
}


def _reduced(call: Call, kind: str, axes: list[int], *, keepdim: bool) -> Operand:
    before, reduction, after = _REDUCTIONS[kind]
    x = call[0]
    if before is not None:
        x = call.op("mul", x, x) if before == "square" else call.op(before, x)
    x = call.op(reduction, x, dim=axes, keepdim=keepdim)
    return x if after is None else call.op(after, x)


@translates(*_REDUCTIONS, "ReduceLogSumExp", axes=ANY, keepdims=ANY, noop_with_empty_axes=ANY)
def _reduce(call: Call) -> Results:
    x, keepdim = call[0], call.attribute("keepdims", 1)
    axes = call.integers("axes", 1) or ([] if call.attribute("noop_with_empty_axes", 0) else list(range(x.ndim)))
    if call.node.op_type in _REDUCTIONS:
        return _reduced(call, call.node.op_type, axes, keepdim=keepdim)
    largest = float(np.finfo(np.float32).max)
    most = call.op("clamp", call.op("amax", x, dim=axes, keepdim=True), min=-largest / 2, max=largest / 2)
    total = call.op("log", call.op("sum", call.op("exp", call.op("sub", x, most)), dim=axes, keepdim=keepdim))
    return call.op("add", total, call.reshape(most, total.shape))


@translates("GlobalAveragePool", "GlobalMaxPool")
def _global_pool(call: Call) -> Results:
    name = "amax" if call.node.op_type == "GlobalMaxPool" else "mean"
    return call.op(name, call[0], dim=range(2, call[0].ndim), keepdim=True)


@translates("ArgMax", "ArgMin", axis=ANY, keepdims=ANY, select_last_index=ANY)
def _position_of_extreme(call: Call) -> Results:
    options = {"keepdim": call.attribute("keepdims", 1), "last": call.attribute("select_last_index", 0)}
    return call.op(call.node.op_type.lower(), call[0], dim=call.attribute("axis", 0), **options)


@translates("CumSum", exclusive=ANY, reverse=ANY)
def _running_sum(call: Call) -> Results:
    axis = call.axis(call.constant(1, "the axis").item(), call[0].ndim)

    def turned(x: Operand) -> Operand:
        backwards = range(x.shape[axis])[::-1]
        return call.op("index_select", x, dim=axis, index=backwards) if call.attribute("reverse", 0) else x

    x = turned(call[0])
    if call.attribute("exclusive", 0):
        x = call.op("pad", x, pad=[0, 0] * (x.ndim - 1 - axis) + [1, -1])
    return turned(call.op("cumsum", x, dim=axis))


@translates("Softmax", "LogSoftmax", axis=ANY)
def _softmax(call: Call) -> Results:
    x, name = call[0], "softmax" if call.node.op_type == "Softmax" else "log_softmax"
    axis = call.axis(call.attribute("axis", -1 if call.opset >= 13 else 1), x.ndim)
    if call.opset >= 13 or axis == x.ndim - 1:
        return call.op(name, x, dim=axis)
    return call.reshape(call.op(name, call.reshape(x, [*x.shape[:axis], -1])), x.shape)


@translates("LpNormalization", axis=ANY, p=(1, 2))
def _unit_length(call: Call) -> Results:
    length = _reduced(call, f"ReduceL{call.attribute('p', 2)}", [call.attribute("axis", -1)], keepdim=True)
    return call.op("div", call[0], call.op("clamp", length, min=float(np.finfo(np.float32).tiny)))
