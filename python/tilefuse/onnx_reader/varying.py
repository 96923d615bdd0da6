"""What each operator does with axes whose lengths vary. One that has no rule here is refused on such a tensor.

A rule translates its node at the capacities, keeps the padding from what it would harm, and gives the results' lengths.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np
import onnx

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader import elementwise, indexing
from tilefuse.onnx_reader.call import OPERATORS, Call, Dynamic, Operand, extents_of
from tilefuse.onnx_reader.lengths import Extent, Length
from tilefuse.onnx_reader.padding import (
    broadcast,
    capacity_of,
    masked,
    on_device,
    refusal,
    require_at_most,
    same,
    with_extents,
)
from tilefuse.onnx_reader.shape_values import listed, product

Rule = Callable[[Call], list[Operand]]
RULES: dict[str, Rule] = {}
#: The operands that may give such a length as a value.
_SIZE_OPERANDS = {"Reshape": 1, "Expand": 1, "Tile": 1, "ConstantOfShape": 0, "Range": 1, "Slice": 2, "Resize": 3}


def _rule(*names: str) -> Callable[[Rule], None]:
    return lambda rule: RULES.update(dict.fromkeys(names, rule))


def is_elementwise(kind: str) -> bool:
    return kind in OPERATORS and OPERATORS[kind].translate.__module__ == elementwise.__name__


def rule_of(kind: str) -> Rule | None:
    if kind in OPERATORS and OPERATORS[kind].translate.__module__ == indexing.__name__ and kind not in RULES:
        return Call.translated  # they see to it themselves
    return _elementwise if is_elementwise(kind) else RULES.get(kind)


def is_involved(call: Call) -> bool:
    sizes = call.optional(_SIZE_OPERANDS.get(call.node.op_type, len(call.operands)))
    return bool(isinstance(sizes, Dynamic) and sizes.elements) or any(map(_varying, call.operands))


def translate(call: Call) -> list[Operand]:
    if (rule := rule_of(call.node.op_type)) is None:
        raise refusal(next(length for x in call.operands for length in _varying(x).values()), "this operator on it")
    return rule(call)


def _varying(x: Operand | None) -> dict[int, Length]:
    return {} if x is None else {axis: each for axis, each in enumerate(extents_of(x)) if isinstance(each, Length)}


def _allow(x: Operand | None, axes: Iterable[int]) -> None:
    for axis in _varying(x).keys() - set(axes):
        raise refusal(_varying(x)[axis], f"this operator along it, as axis {axis},")


def _allow_only_first(call: Call, axes: Iterable[int]) -> None:
    for index, x in enumerate(call.operands):
        _allow(x, () if index else axes)


def _keeping(call: Call, results: Sequence[Operand], lengths: Mapping[int, Extent]) -> list[Operand]:
    """The results, with those extents by axis."""
    wanted = results[: len(call.node.output)]
    return [with_extents(call, x, [lengths.get(axis, size) for axis, size in enumerate(x.shape)]) for x in wanted]


def _giving(call: Call, extents: Sequence[Extent], operands: Mapping[int, Operand] | None = None) -> list[Operand]:
    lengths = {axis: each for axis, each in enumerate(extents) if isinstance(each, Length)}
    return _keeping(call, call.translated(operands), lengths)


def _capacities(call: Call, extents: Iterable[Extent]) -> Operand:
    return np.array([capacity_of(call, each) for each in extents], np.int64)


def _elementwise(call: Call) -> list[Operand]:
    operands = call.operands[: 1 if call.node.op_type == "CastLike" else None]
    extents = broadcast(call, *(extents_of(x) for x in operands if x is not None))
    # The checker would report the NaN of 0 / 0 in the padding. A norm's root is left alone, so that it is recognised.
    if call.node.op_type == "Div" and call.context.makers.get(call.node.input[1]) != "Sqrt":
        return _giving(call, extents, {1: masked(call, call[1], range(call[1].ndim), 1)})
    return _giving(call, extents)


# Layout.


def _regrouped(call: Call, result: Operand, wanted: Sequence[Extent]) -> list[Operand]:
    """Padding stays at the end of an axis only if the same elements lie before that axis."""
    x, lengths = call[0], dict[int, Extent]()
    starts = {math.prod(result.shape[:axis]): axis for axis, size in enumerate(result.shape) if size > 1}
    for own, length in _varying(x).items():
        axis = starts.get(math.prod(x.shape[:own]))
        if axis is None or (scaled := length.times(Fraction(result.shape[axis], x.shape[own]))) is None:
            raise refusal(length, "to split it, or to merge it with an axis before it,")
        lengths[axis] = scaled if wanted[axis] == -1 else same(call, scaled, wanted[axis])
    for axis, extent in enumerate(wanted):
        if isinstance(extent, Length) and axis not in lengths:
            lengths[axis] = same(call, extent, result.shape[axis])
    return _keeping(call, [result], lengths)


@_rule("Reshape")
def _reshape(call: Call) -> list[Operand]:
    own, copies_zeros = extents_of(call[0]), not call.attribute("allowzero", 0)
    wanted = [own[axis] if x == 0 and copies_zeros else x for axis, x in enumerate(listed(call, 1, "the shape"))]
    if len(own) == len(wanted) and -1 not in wanted and sum(a != b for a, b in zip(own, wanted, strict=True)) == 1:
        extents = [same(call, a, b) for a, b in zip(own, wanted, strict=True)]
        return _giving(call, extents, {1: _capacities(call, extents)})
    return _regrouped(call, call.translated({1: _capacities(call, wanted)})[0], wanted)


@_rule("Flatten", "Squeeze", "Unsqueeze")
def _other_reshape(call: Call) -> list[Operand]:
    _allow_only_first(call, range(call[0].ndim))
    if call.node.op_type == "Squeeze" and call.integers("axes", 1) is None:
        _allow(call[0], ())
    (result,) = call.translated()
    return _regrouped(call, result, [-1] * result.ndim)


@_rule("Transpose")
def _transpose(call: Call) -> list[Operand]:
    own = extents_of(call[0])
    return _giving(call, [own[axis] for axis in call.attribute("perm", range(len(own))[::-1])])


@_rule("Expand")
def _expand(call: Call) -> list[Operand]:
    extents = broadcast(call, extents_of(call[0]), listed(call, 1, "the shape"))
    return _giving(call, extents, {1: _capacities(call, extents)})


@_rule("Tile")
def _tile(call: Call) -> list[Operand]:
    repeats, extents = listed(call, 1, "the repeats"), list[Extent]()
    for own, times in zip(extents_of(call[0]), repeats, strict=True):
        if isinstance(own, Length) and times != 1:
            raise refusal(own, "to repeat it")
        extents.append(product(own, times) or 0)
    return _giving(call, extents, {1: _capacities(call, repeats)})


@_rule("ConstantOfShape")
def _filled(call: Call) -> list[Operand]:
    extents, given = listed(call, 0, "its inputs"), call.attribute("value")
    value = np.zeros((), np.float32) if given is None else onnx.numpy_helper.to_array(given).reshape(())
    return [with_extents(call, call.op("expand", value, shape=[capacity_of(call, x) for x in extents]), extents)]


@_rule("Range")
def _range(call: Call) -> list[Operand]:
    (limit,), start = listed(call, 1, "its inputs"), call.constant(0, "its start")
    if call.constant(2, "its step").item() != 1 or isinstance(limit, int):
        raise refusal(limit, "a step other than 1 up to it")
    length = limit.plus(-start.item())
    return [with_extents(call, start + np.arange(capacity_of(call, length), dtype=start.dtype), [length])]


@_rule("Concat")
def _concat(call: Call) -> list[Operand]:
    parts = [x for x in call.operands if x is not None and 0 not in x.shape]
    along, extents = call.axis(call.attribute("axis"), parts[0].ndim), list[Extent]()
    for axis, (*others, last) in enumerate(zip(*map(extents_of, parts), strict=True)):
        if axis != along:
            extents.append(functools.reduce(functools.partial(same, call), others, last))
        elif earlier := [each for each in others if isinstance(each, Length)]:
            raise refusal(earlier[0], "to join another part behind it")
        else:
            extents.append(last.plus(sum(x.shape[axis] for x in parts[:-1])) if isinstance(last, Length) else last)
    return _giving(call, extents)


@_rule("Split")
def _split(call: Call) -> list[Operand]:
    _allow_only_first(call, set(range(call[0].ndim)) - {call.axis(call.attribute("axis", 0), call[0].ndim)})
    return _giving(call, extents_of(call[0]))


def _slice_end(call: Call, own: Extent, size: int, end: Extent) -> Extent:
    """Of a slice along an axis of that extent and capacity."""
    if isinstance(end, int) and isinstance(own, Length) and not 0 <= end < size:
        return own.plus(min(end, 0))
    if (most := capacity_of(call, end, size)) > size:
        raise InvalidInput(f"the length {end} has a capacity of {most}, and cuts an axis of only {size}")
    if isinstance(own, Length) and end != own and end != 1:
        require_at_most(call, end, own)
    return end


@_rule("Slice")
def _slice(call: Call) -> list[Operand]:
    x, starts = call[0], call.required_integers("starts", 1)
    ends, extents = call.attribute("ends") or listed(call, 2, "ends"), list(extents_of(x))
    axes, steps = call.integers("axes", 3) or range(len(starts)), call.integers("steps", 4) or [1] * len(starts)
    for at, (start, end, axis, step) in enumerate(zip(starts, ends, axes, steps, strict=True)):
        own = extents[call.axis(axis, x.ndim)]
        if isinstance(own, int) and isinstance(end, int):
            continue
        if start < 0 or step != 1:
            raise refusal(
                end if isinstance(own, int) else own, "a slice of it with a step, or that starts from its end,"
            )
        ends[at] = end = _slice_end(call, own, x.shape[axis], end)
        extents[axis] = end.plus(-start) if isinstance(end, Length) else end - start
    return _giving(call, extents, {} if call.attribute("ends") else {2: _capacities(call, ends)})


@_rule("Pad")
def _pad(call: Call) -> list[Operand]:
    rank, sizes = call[0].ndim, call.required_integers("pads", 1)
    axes = [call.axis(axis, rank) for axis in call.integers("axes", 3) or range(rank)]
    _allow_only_first(call, set(range(rank)) - {axis for axis, size in zip(axes * 2, sizes, strict=True) if size})
    return _giving(call, extents_of(call[0]))


# Layers.


@_rule(
    *("ConvTranspose", "MaxPool", "AveragePool", "DepthToSpace", "SpaceToDepth"),
    *("InstanceNormalization", "GroupNormalization"),
)
def _each_image(call: Call) -> list[Operand]:
    _allow_only_first(call, [0])
    return _giving(call, extents_of(call[0])[:1])


@_rule("GridSample")
def _grid_sample(call: Call) -> list[Operand]:
    _allow(call[0], [0])
    _allow(call[1], range(3))
    images, *sides, _ = extents_of(call[1])
    return _giving(call, [same(call, images, extents_of(call[0])[0]), 0, *sides])


@_rule("Resize")
def _resize(call: Call) -> list[Operand]:
    _allow_only_first(call, [0])
    images, sizes, scales = extents_of(call[0])[0], call.optional(3), call.fixed(1 + (call.opset > 10), "the scales")
    extents = listed(call, 3, "the sizes") if sizes is not None and 0 not in sizes.shape else []
    axes = [call.axis(axis, call[0].ndim) for axis in call.attribute("axes", range(call[0].ndim))]
    for at, axis in enumerate(axes):
        is_kept = axis == 0 and scales is not None and scales.size > at and scales[at] == 1
        wanted = extents[at] if extents else images if is_kept else 0
        if (wanted != images and axis == 0) or (isinstance(wanted, Length) and axis != 0):
            raise refusal(wanted if isinstance(wanted, Length) else images, "to resize it, or to it,")
    return _giving(call, [images], {3: _capacities(call, extents)} if extents else {})


@_rule("Conv")
def _conv(call: Call) -> list[Operand]:
    """With a stride of 1, a window that passes the real end finds zeros there, as it would in its pads."""
    x = call[0]
    sides = [2 + at for at, stride in enumerate(call.attribute("strides", [1] * (x.ndim - 2))) if stride == 1]
    _allow_only_first(call, [0, *sides])
    results = call.translated({0: masked(call, x, sides, 0)})
    lengths = {axis: each.plus(results[0].shape[axis] - x.shape[axis]) for axis, each in _varying(x).items()}
    return _keeping(call, results, lengths)


@_rule("BatchNormalization")
def _batch_norm(call: Call) -> list[Operand]:
    _allow_only_first(call, set(range(call[0].ndim)) - {1})
    return _giving(call, extents_of(call[0]))


@_rule("LayerNormalization", "RMSNormalization")
def _layer_norm(call: Call) -> list[Operand]:
    _allow_only_first(call, range(call.axis(call.attribute("axis", -1), call[0].ndim)))
    return _giving(call, extents_of(call[0]))


@_rule("MatMul", "Gemm")
def _product(call: Call) -> list[Operand]:
    inner = [-2 if call.attribute("transA", 0) else -1, -1 if call.attribute("transB", 0) or call[1].ndim == 1 else -2]
    left, right = list(extents_of(call[0])), list(extents_of(call[1]))
    same(call, left.pop(inner[0]), right.pop(inner[1]))
    extents = [*broadcast(call, left[:-1], right[:-1]), *left[-1:], *right[-1:]]
    if (addend := call.optional(2)) is not None:
        extents = broadcast(call, extents, extents_of(addend))
    return _giving(call, extents, {index: masked(call, call[index], [axis], 0) for index, axis in enumerate(inner)})


# Reductions.

#: What each ignores.
_NEUTRAL = {
    **dict.fromkeys(["ReduceSum", "ReduceMean", "ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceLogSum"], 0.0),
    **dict.fromkeys(["ReduceMax", "ReduceLogSumExp", "ArgMax", "GlobalMaxPool"], -math.inf),
    **dict.fromkeys(["ReduceMin", "ArgMin"], math.inf),
    "GlobalAveragePool": 0.0,
}


@_rule(*_NEUTRAL)
def _reduce(call: Call) -> list[Operand]:
    kind, x, own = call.node.op_type, call[0], extents_of(call[0])
    if kind.startswith("Reduce"):
        given = call.integers("axes", 1) or ([] if call.attribute("noop_with_empty_axes", 0) else range(x.ndim))
    else:
        given = [call.attribute("axis", 0)] if kind.startswith("Arg") else range(2, x.ndim)
    axes = [call.axis(axis, x.ndim) for axis in given]
    (result,) = call.translated({0: masked(call, x, axes, _NEUTRAL[kind])})
    for axis in _varying(x).keys() & axes:
        if kind in ("ReduceMean", "GlobalAveragePool"):
            length = call.cast(on_device(call, own[axis]), result.dtype)
            result = call.op("div", call.op("mul", result, x.shape[axis]), length)
        elif call.attribute("select_last_index", 0):
            result = call.op("minimum", result, call.op("sub", on_device(call, own[axis]), 1))
    kept = [1 if axis in axes else each for axis, each in enumerate(own) if axis not in axes or result.ndim == x.ndim]
    return [with_extents(call, result, kept)]


@_rule("Softmax", "LogSoftmax", "LpNormalization", "CumSum")
def _along_an_axis(call: Call) -> list[Operand]:
    kind, x = call.node.op_type, call[0]
    is_softmax = kind.endswith("Softmax")
    flattens = is_softmax and call.opset < 13
    given = call.constant(1, "the axis").item() if kind == "CumSum" else call.attribute("axis", 1 if flattens else -1)
    axes = range(x.ndim)[call.axis(given, x.ndim) :][: None if flattens else 1]
    return _giving(call, extents_of(x), {0: masked(call, x, axes, -math.inf if is_softmax else 0)})
