"""Follows lengths that vary through the arithmetic that a model does on its shapes."""

from __future__ import annotations

import dataclasses
import functools
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse.onnx_reader import constants
from tilefuse.onnx_reader.call import Call, Dynamic, NotConstant, Operand, extents_of
from tilefuse.onnx_reader.lengths import Extent, Length
from tilefuse.onnx_reader.padding import on_device

#: An element of a shape. None if it depends on an input in a way that cannot be followed.
Element = Extent | None

_MOST_ELEMENTS = 64
#: The operands whose elements each only moves.
_MOVERS = {
    **dict.fromkeys(["Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose"], range(1)),
    **dict.fromkeys(["Gather", "Slice", "Split", "Expand", "Tile"], range(1)),
    "Concat": range(_MOST_ELEMENTS),
    "Where": range(1, 3),
}


def _sum(a: Extent, b: Extent, sign: int = 1) -> Element:
    if isinstance(b, int):
        return a + sign * b if isinstance(a, int) else a.plus(sign * b)
    own = Length(b.count, 0, a) if isinstance(a, int) else a
    factor, offset = own.factor + sign * b.factor, own.offset + sign * b.offset
    if own.count is not b.count or factor < 0:
        return None
    return Length(b.count, factor, offset) if factor else offset


def product(a: Element, b: Element) -> Element:
    if isinstance(a, Length):
        return a.times(b) if isinstance(b, int) else None
    if a is None or b is None:
        return None
    return b.times(a) if isinstance(b, Length) else a * b


def _quotient(a: Extent, b: Extent) -> Element:
    if isinstance(b, Length) or b == 0:
        return None
    return a.times(Fraction(1, b)) if isinstance(a, Length) else int(Fraction(a, b))


def _comparison(test: Callable[[float, float], bool], a: Extent, b: Extent) -> Element:
    """If it comes out the same at every length."""
    ahead, behind = _sum(a, b, -1), _sum(b, a, -1)
    if isinstance(ahead, int):
        return test(ahead, 0)
    if isinstance(ahead, Length):
        least, most = ahead.bounds()
    elif isinstance(behind, Length):
        most, least = (-bound for bound in behind.bounds())
    else:
        return None
    answers = {test(difference, 0) for difference in (least, min(max(least, 0), most), most)}
    return answers.pop() if len(answers) == 1 else None


_COMPARISONS = {"Equal": "eq", "Less": "lt", "LessOrEqual": "le", "Greater": "gt", "GreaterOrEqual": "ge"}
_ARITHMETIC: dict[str, Callable[[Extent, Extent], Element]] = {
    "Add": _sum,
    "Sub": functools.partial(_sum, sign=-1),
    "Mul": product,
    "Div": _quotient,
    **{name: functools.partial(_comparison, getattr(operator, test)) for name, test in _COMPARISONS.items()},
}


def _elements_of(x: Operand | None) -> NDArray[Any] | None:
    if x is None or x.dtype.kind not in "iu" or math.prod(x.shape) > _MOST_ELEMENTS:
        return None
    if isinstance(x, np.ndarray):
        return x.astype(object)
    return None if x.extents else np.array(x.elements or [None] * math.prod(x.shape), object).reshape(x.shape)


def _moved(call: Call) -> list[NDArray[Any]] | None:
    """ONNX Runtime moves the elements' numbers."""
    pool: list[Element] = []
    arrays = {}
    for index, (name, x) in enumerate(zip(call.node.input, call.operands, strict=True)):
        if index in _MOVERS[call.node.op_type] and (elements := _elements_of(x)) is not None:
            arrays[name] = np.arange(len(pool), len(pool) + elements.size).reshape(elements.shape)
            pool += elements.ravel().tolist()
        elif isinstance(x, np.ndarray):
            arrays[name] = x
        elif x is not None:
            return None
    results = constants.evaluate(call.node, call.opset, arrays).values()
    return [np.asarray(np.array(pool, object)[numbers], object) for numbers in results]


def follow(call: Call) -> list[NDArray[Any]] | None:
    """The elements of the node's results, if it works on shapes that vary."""
    kind = call.node.op_type
    if not any(isinstance(x, Dynamic) and x.elements for x in call.operands):
        return None
    if kind in _MOVERS:
        return _moved(call)
    known = [each for each in map(_elements_of, call.operands) if each is not None]
    if len(known) < len(call.operands):
        return None
    if kind == "Cast":
        return known if call.result_dtype().kind in "iu" and call.result_dtype().itemsize >= 4 else None
    if kind not in _ARITHMETIC:
        return None
    apply = np.frompyfunc(lambda a, b: None if a is None or b is None else _ARITHMETIC[kind](a, b), 2, 1)
    return [np.asarray(apply(*known), object)]


def as_constant(call: Call, elements: NDArray[Any]) -> NDArray[Any] | None:
    """The node's result, if it is the same in every run."""
    if not all(isinstance(each, int) for each in elements.flat):
        return None
    return elements.astype(bool if call.node.op_type in _COMPARISONS else call.result_dtype())


def with_elements(x: Operand, elements: NDArray[Any]) -> Operand:
    if isinstance(x, Dynamic) and x.dtype.kind in "iu" and elements.size <= _MOST_ELEMENTS:
        return dataclasses.replace(x, elements=tuple(elements.flat))
    return x


def listed(call: Call, index: int, what: str) -> list[Extent]:
    """An operand that gives sizes or positions."""
    elements = _elements_of(call[index])
    if elements is None or any(each is None for each in elements.flat):
        raise NotConstant(what, call.node.input[index])
    return list(elements.flat)


def measure(call: Call) -> Operand:
    """Shape and Size."""
    extents = extents_of(call[0])[call.attribute("start", 0) : call.attribute("end")]
    is_shape = call.node.op_type == "Shape"
    if all(isinstance(each, int) for each in extents):
        shape = np.array(extents, np.int64)
        return shape if is_shape else np.asarray(shape.prod())
    values = [on_device(call, each) for each in extents]
    if is_shape:
        joined = call.op("cat", *(call.reshape(each, [1]) for each in values))
        return dataclasses.replace(joined, elements=extents, dtype=np.dtype(np.int64))
    total = functools.reduce(lambda a, b: call.op("mul", a, b), values)
    return with_elements(total, np.array(functools.reduce(product, extents[1:], product(extents[0], 1)), object))
