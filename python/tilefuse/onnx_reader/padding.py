"""What translations do about axes whose lengths vary: bound them, compare them, and keep their padding out."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import Call, Dynamic, Operand, extents_of
from tilefuse.onnx_reader.lengths import BetterCapacity, Extent, Length


def refusal(length: Extent, what: str) -> InvalidInput:
    return InvalidInput(f"the length {length} varies, and {what} is not supported")


def on_device(call: Call, extent: Extent) -> Operand:
    """As an integer scalar."""
    if isinstance(extent, int):
        return np.array(extent)
    value = extent.count.value if extent.factor == 1 else call.op("mul", extent.count.value, extent.factor)
    return call.op("add", value, extent.offset) if extent.offset else value


def capacity_of(call: Call, extent: Extent, room: int | None = None) -> int:
    """Of an axis of that extent, to which each run is then held. A computed length takes the `room`, if it can."""
    if isinstance(extent, int):
        return extent
    count, factor, offset = extent.count, extent.factor, extent.offset
    if count.guess is not None and count.name not in call.context.capacities:
        capacity = max((room or count.guess) - offset, 0) // factor
        if count.capacity is None:
            count.capacity = capacity
        if room is not None:
            if count.capacity != capacity:
                raise BetterCapacity(count.name, capacity)
            call.context.capacities[count.name] = capacity
    assert count.capacity is not None
    most = extent.at(count.capacity)
    if most < 1:
        raise InvalidInput(f"the length {extent} would be {most} at its capacity")
    if extent.bounds()[0] < 1:
        call.require(on_device(call, extent), 1, most, f"the length {extent} is {{}}, but its capacity is 1 to {most}")
        count.least = math.ceil((1 - offset) / factor)
    return most


def require_at_most(call: Call, a: Extent, b: Extent) -> None:
    excess = call.op("sub", on_device(call, a), on_device(call, b))
    call.require(excess, -math.inf, 0, f"the length {a} may not pass {b}, but does so by {{}}")


def same(call: Call, a: Extent, b: Extent) -> Extent:
    """Two extents that have to be equal, as one."""
    if a == b:
        return a
    if isinstance(a, int) or (isinstance(b, Length) and b.count.is_computed):
        a, b = b, a
    if isinstance(a, int):
        raise InvalidInput(f"axes of {a} and {b} elements do not go together")
    if isinstance(b, int) and not a.count.is_computed:
        raise refusal(a, f"to pair it with an axis that always has {b} elements")
    room = capacity_of(call, b)
    if (own := capacity_of(call, a, room)) != room:
        raise InvalidInput(f"the lengths {a} and {b} must be equal, but their capacities are {own} and {room}")
    difference = call.op("sub", on_device(call, a), on_device(call, b))
    call.require(difference, 0, 0, f"the lengths {a} and {b} must be equal, but differ by {{}}")
    return a if isinstance(b, int) else b


def broadcast(call: Call, *shapes: Sequence[Extent]) -> list[Extent]:
    rank = max(map(len, shapes))
    aligned = zip(*((1,) * (rank - len(shape)) + tuple(shape) for shape in shapes), strict=True)
    return [functools.reduce(functools.partial(same, call), [x for x in axis if x != 1] or [1]) for axis in aligned]


def with_extents(call: Call, x: Operand, extents: Sequence[Extent]) -> Operand:
    if all(isinstance(each, int) for each in extents):
        return dataclasses.replace(x, extents=None) if isinstance(x, Dynamic) else x
    if x.shape != tuple(capacity_of(call, each) for each in extents):
        raise InvalidInput(
            f"its result of shape {list(x.shape)} cannot have the lengths {', '.join(map(str, extents))}"
        )
    dynamic = x if isinstance(x, Dynamic) else call.op("reshape", x, shape=x.shape)
    return dataclasses.replace(dynamic, extents=tuple(extents))


def masked(call: Call, x: Operand, axes: Iterable[int], fill: float) -> Operand:
    """With `fill` in its padding along those axes."""
    extents, result = extents_of(x), x
    fill = float(fill > 0) if x.dtype.kind == "b" else fill
    for axis in axes:
        if isinstance(length := extents[axis], Length):
            positions = call.context.counting(x.shape[axis], *[1] * (x.ndim - 1 - axis % x.ndim))
            result = call.op("where", call.op("lt", positions, on_device(call, length)), result, fill)
            result = with_extents(call, call.cast(result, x.dtype), extents)
    return result
