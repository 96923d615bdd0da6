"""ONNX's convolutions, poolings, products, norms and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Dynamic, Operand, Results, translates

HEADING = "Layers"

_WINDOW: dict[str, Any] = {
    "auto_pad": ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"),
    **dict.fromkeys(["kernel_shape", "strides", "dilations", "pads"], ANY),
}
_CONVOLUTION_NOTE = "One or two spatial axes. A constant weight and bias."
_MOST_NORM_WIDTH = 16_384


def _halves(totals: Sequence[int], mode: str) -> list[int]:
    """The pads that make up each axis's total."""
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return less + more if mode == "SAME_UPPER" else more + less


def _window_of(call: Call, kernel: Sequence[int]) -> tuple[list[int], list[int], list[int]]:
    """The strides, the dilations, and the pads if they are given."""
    x, axes = call[0], len(kernel)
    if axes not in (1, 2) or x.ndim != axes + 2:
        raise InvalidInput(f"only 1-D and 2-D windows are supported, not {list(kernel)} on the shape {list(x.shape)}")
    if call.attribute("kernel_shape", kernel) != kernel:
        raise InvalidInput(f"kernel_shape is {call.attribute('kernel_shape')}, but the weight's is {kernel}")
    strides, dilations = (call.attribute(name, [1] * axes) for name in ("strides", "dilations"))
    pads = call.attribute("pads", [0] * 2 * axes) if _pad_mode(call) == "NOTSET" else [0] * 2 * axes
    if (len(strides), len(dilations), len(pads)) != (axes, axes, 2 * axes) or min(*strides, *dilations) < 1:
        raise InvalidInput(f"the strides {strides}, dilations {dilations} and pads {pads} do not suit {axes} axes")
    return strides, dilations, pads


def _pad_mode(call: Call) -> str:
    return str(call.attribute("auto_pad", "NOTSET"))


def _planar(call: Call, apply: Callable[..., Dynamic], pads: list[int], **lists: list[int]) -> Operand:
    """Calls `apply(image, padding=..., **lists)`. A sequence is an image of one line."""
    x = call[0]
    if x.ndim == 4:
        return apply(x, padding=pads, **lists)
    lists = {name: [0 if name == "output_padding" else 1, *values] for name, values in lists.items()}
    result = apply(call.reshape(x, [*x.shape[:2], 1, x.shape[2]]), padding=[0, pads[0], 0, pads[1]], **lists)
    return call.reshape(result, [*result.shape[:2], result.shape[3]])


def _windowed(call: Call, kernel: Sequence[int], apply: Callable[..., Dynamic]) -> Operand:
    strides, dilations, pads = _window_of(call, kernel)
    if _pad_mode(call).startswith("SAME"):
        totals = [
            max((math.ceil(size / stride) - 1) * stride + (taps - 1) * dilation + 1 - size, 0)
            for size, taps, stride, dilation in zip(call[0].shape[2:], kernel, strides, dilations, strict=True)
        ]
        pads = _halves(totals, _pad_mode(call))
    return _planar(call, apply, pads, stride=strides, dilation=dilations)


def _convolution(call: Call, name: str) -> tuple[list[int], Callable[..., Dynamic]]:
    """The kernel's shape, and the operation with its weight and bias."""
    weight, bias = call.constant(1, "the weight"), call.fixed(2, "the bias")
    planar = weight[:, :, None] if weight.ndim == 3 else weight
    groups = call.attribute("group", 1)
    return list(weight.shape[2:]), lambda x, **window: call.op(name, x, planar, bias, groups=groups, **window)


@translates("Conv", note=_CONVOLUTION_NOTE, group=ANY, **_WINDOW)
def _conv(call: Call) -> Results:
    return _windowed(call, *_convolution(call, "conv2d"))


@translates("ConvTranspose", note=_CONVOLUTION_NOTE, group=ANY, output_padding=ANY, output_shape=ANY, **_WINDOW)
def _conv_transpose(call: Call) -> Results:
    kernel, apply = _convolution(call, "conv_transpose2d")
    strides, dilations, pads = _window_of(call, kernel)
    sides, extra = np.array(call[0].shape[2:]), np.array(call.attribute("output_padding", [0] * len(kernel)))
    wanted = call.attribute("output_shape")
    if wanted or _pad_mode(call).startswith("SAME"):
        full = (sides - 1) * strides + (np.array(kernel) - 1) * dilations + 1 + extra
        surplus = full - (wanted[-len(kernel) :] if wanted else sides * strides)
        pads = _halves(np.maximum(surplus, 0).tolist(), _pad_mode(call))
        extra += np.maximum(-surplus, 0) if wanted else 0
    return _planar(call, apply, pads, stride=strides, dilation=dilations, output_padding=extra.tolist())


@translates(
    "MaxPool",
    "AveragePool",
    note="One or two spatial axes. No indices.",
    ceil_mode=ANY,
    count_include_pad=ANY,
    storage_order=ANY,
    **_WINDOW,
)
def _pool(call: Call) -> Results:
    kernel = call.attribute("kernel_shape", [])
    options = {"kernel_size": [1, *kernel][-2:], "ceil_mode": call.attribute("ceil_mode", 0)}
    if call.node.op_type == "AveragePool":
        options["count_include_pad"] = call.attribute("count_include_pad", 0)
    name = "max_pool2d" if call.node.op_type == "MaxPool" else "avg_pool2d"
    return _windowed(call, kernel, lambda x, **window: call.op(name, x, **options, **window))


@translates("MatMul")
def _matmul(call: Call) -> Results:
    return call.op("matmul", call[0], call[1])


@translates("Gemm", alpha=ANY, beta=ANY, transA=ANY, transB=ANY)
def _gemm(call: Call) -> Results:
    left = call.permute(call[0], 1, 0) if call.attribute("transA", 0) else call[0]
    right, is_turned = call[1], call.attribute("transB", 0)
    if is_turned and isinstance(right, np.ndarray):
        product = call.op("linear", left, right)
    else:
        product = call.op("matmul", left, call.permute(right, 1, 0) if is_turned else right)
    product = call.op("mul", product, call.attribute("alpha", 1.0))
    addend, beta = call.optional(2), call.attribute("beta", 1.0)
    if addend is None:
        return product
    return call.op("add", product, addend * beta if isinstance(addend, np.ndarray) else call.op("mul", addend, beta))


@translates(
    "BatchNormalization", note="Constant statistics.", epsilon=ANY, momentum=ANY, training_mode=(0,), spatial=(1,)
)
def _batch_norm(call: Call) -> Results:
    weight, bias, mean, variance = (call.constant(index, "the statistics").astype(np.float64) for index in (1, 2, 3, 4))
    scale = weight / np.sqrt(variance + call.attribute("epsilon", 1e-5))
    shape = [-1] + [1] * (call[0].ndim - 2)
    return call.op("add", call.op("mul", call[0], scale.reshape(shape)), (bias - mean * scale).reshape(shape))


def _normalised(call: Call, shape: Sequence[int]) -> Operand:
    """The input, with the last axis of `shape` at mean 0 and variance 1."""
    rows, eps = call.reshape(call[0], shape), call.attribute("epsilon", 1e-5)
    if rows.shape[-1] <= _MOST_NORM_WIDTH:
        return call.reshape(call.op("layernorm", rows, eps=eps), call[0].shape)
    centred = call.op("sub", rows, call.op("mean", rows, dim=-1, keepdim=True))
    variance = call.op("mean", call.op("mul", centred, centred), dim=-1, keepdim=True)
    return call.reshape(call.op("div", centred, call.op("sqrt", call.op("add", variance, eps))), call[0].shape)


@translates("LayerNormalization", outputs=3, axis=ANY, epsilon=ANY, stash_type=ANY)
def _layer_norm(call: Call) -> Results:
    axis = call.axis(call.attribute("axis", -1), call[0].ndim)
    scaled = call.op("mul", _normalised(call, [*call[0].shape[:axis], -1]), call[1])
    result = scaled if call.optional(2) is None else call.op("add", scaled, call[2])
    if len(call.node.output) == 1:
        return result
    over = {"dim": range(axis, call[0].ndim), "keepdim": True}
    mean = call.op("mean", call[0], **over)
    centred = call.op("sub", call[0], mean)
    variance = call.op(
        "add", call.op("mean", call.op("mul", centred, centred), **over), call.attribute("epsilon", 1e-5)
    )
    return [result, mean, call.op("reciprocal", call.op("sqrt", variance))]


@translates(
    "InstanceNormalization",
    "GroupNormalization",
    note="A constant weight and bias.",
    epsilon=ANY,
    num_groups=ANY,
    stash_type=ANY,
)
def _group_norm(call: Call) -> Results:
    images, channels, *space = call[0].shape
    normalised = _normalised(call, [images, call.attribute("num_groups", channels), -1])
    # Before opset 21 there is a weight and a bias for each group, and since then for each channel.
    weight, bias = (
        np.repeat(each, channels // each.size).reshape([channels] + [1] * len(space))
        for each in (call.constant(1, "the weight"), call.constant(2, "the bias"))
    )
    return call.op("add", call.op("mul", normalised, weight), bias)


@translates("RMSNormalization", axis=ANY, epsilon=ANY, stash_type=ANY)
def _rms_norm(call: Call) -> Results:
    x = call[0]
    axes = range(call.axis(call.attribute("axis", -1), x.ndim), x.ndim)
    square = call.op("mean", call.op("mul", x, x), dim=axes, keepdim=True)
    root = call.op("sqrt", call.op("add", square, call.attribute("epsilon", 1e-5)))
    return call.op("mul", call.op("div", x, root), call[1])
