"""ONNX's operators that read or write at positions which may be known only at run time."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Dynamic, Operand, Results, extents_of, translates
from tilefuse.onnx_reader.layout import MOST_LISTED
from tilefuse.onnx_reader.lengths import Extent, Length
from tilefuse.onnx_reader.padding import capacity_of, masked, on_device, refusal, same, with_extents
from tilefuse.onnx_reader.tables import LEAST_LENGTH, Tables

HEADING = "Indexing"

_OUTSIDE_NOTE = "An index outside its axis fails the run, or if it is constant is refused."
_SCATTER_NOTE = f"{_OUTSIDE_NOTE} Of updates that replace one element, the last wins."
_FOLDS = {"none": "copy", "add": "sum", "mul": "prod", "max": "amax", "min": "amin"}
#: A position before every axis, even when counted from the end.
_NOWHERE = -(2**26)


def with_unexpanded(call: Call, result: Operand, is_elementwise: bool) -> Operand:
    """Indices that only repeat a list still do so after arithmetic with scalars, and a Tile may make them too."""
    larger = [(at, x) for at, x in enumerate(call.operands) if x is not None and math.prod(x.shape) > 1]
    if not isinstance(result, Dynamic) or result.dtype.kind not in "iu" or not larger:
        return result
    at, x = larger[0]
    if not isinstance(x, Dynamic):
        return result
    if call.node.op_type == "Tile" and all(own in (1, size) for own, size in zip(x.shape, result.shape, strict=True)):
        return dataclasses.replace(result, unexpanded=x if at == 0 else None)
    if is_elementwise and len(larger) == 1 and x.unexpanded and x.shape == result.shape:
        own = call.translated({at: x.unexpanded})[0]
        return dataclasses.replace(result, unexpanded=own if isinstance(own, Dynamic) else None)
    return result


def _inside(call: Call, coordinate: Operand, extent: Extent, step: int, otherwise: int) -> Operand:
    """`step` times the coordinate, which may count from the end."""
    length = on_device(call, extent)
    is_negative = call.op("lt", coordinate, 0) if isinstance(coordinate, Dynamic) else np.asarray(coordinate < 0)
    wrapped = call.op("where", is_negative, call.op("add", coordinate, length), coordinate)
    last = extent - 1 if isinstance(extent, int) else on_device(call, extent.plus(-1))
    is_inside = call.op("eq", call.op("minimum", call.op("maximum", wrapped, 0), last), wrapped)
    return call.op("where", is_inside, call.op("mul", wrapped, step), otherwise)


def _positions(call: Call, coordinates: Sequence[Operand], axes: Sequence[Extent], own: Sequence[Extent]) -> Operand:
    """Row-major in those axes, with the extents `own`. A coordinate outside its axis fails the run.

    It gives a position outside them all, as padding does, and the kernels touch no memory there.
    """
    sizes = [capacity_of(call, each) for each in axes]
    total, fixed, varying = math.prod(sizes), np.zeros((), np.int64), []
    for axis, (coordinate, extent, size) in enumerate(zip(coordinates, axes, sizes, strict=True)):
        step = math.prod(sizes[axis + 1 :])
        if (
            isinstance(coordinate, np.ndarray)
            and (wrong := coordinate[(coordinate < -size) | (coordinate >= size)]).size
        ):
            raise InvalidInput(f"an axis of {size} elements has no index {wrong[0]}")
        if isinstance(coordinate, Dynamic) or isinstance(extent, Length):
            varying.append((coordinate, extent, step))
        else:
            fixed = fixed + coordinate.astype(np.int64) % size * step
    if not varying:
        return np.asarray(fixed)
    shape = [capacity_of(call, each) for each in own]
    length = math.prod(shape)
    is_list = length == max(shape, default=0) >= LEAST_LENGTH and all(math.prod(x.shape) == length for x, *_ in varying)
    tables = Tables(call, length) if is_list else None
    positions: Operand = np.asarray(fixed)
    if tables:
        positions = tables.of(positions) if fixed.size > 1 else fixed.reshape(())
    for coordinate, extent, step in varying:
        term = _inside(call, tables.of(coordinate) if tables else coordinate, extent, step, total)
        positions = call.op("add", term, positions)
    if tables:
        is_real = call.op("lt", call.context.counting(*tables.shape), on_device(call, own[shape.index(length)]))
        positions = call.op("where", is_real, positions, _NOWHERE)
    else:
        positions = masked(call, with_extents(call, positions, own), range(len(own)), _NOWHERE)
    problem = f"an index is outside the {' x '.join(map(str, axes))} positions that it chooses among"
    call.require(call.op("amax", positions), 0, total - 1, problem)
    return call.reshape(tables.as_list(positions), shape) if tables else positions


def _take(call: Call, x: Operand, axis: int, positions: Operand) -> Operand:
    if isinstance(positions, Dynamic):
        return call.op("embedding", positions, x, dim=axis)
    if positions.size > MOST_LISTED:
        raise InvalidInput(f"it may have at most {MOST_LISTED:,} indices, but has {positions.size:,}")
    selected = call.op("index_select", x, dim=axis, index=positions.ravel().tolist())
    return call.reshape(selected, [*x.shape[:axis], *positions.shape, *x.shape[axis + 1 :]])


def _counting(shape: Sequence[int]) -> list[Operand]:
    """For each axis, the positions along it, to be broadcast over the others."""
    return list(np.indices(shape, sparse=True))


def _last_axis_apart(call: Call, x: Operand) -> list[Operand]:
    if isinstance(last := extents_of(x)[-1], Length):
        raise refusal(last, "as many coordinates")
    return [_take(call, x, x.ndim - 1, np.array(at)) if isinstance(x, Dynamic) else x[..., at] for at in range(last)]


def _pair(call: Call, first: Sequence[Extent], second: Sequence[Extent]) -> None:
    """Axes that go together must have one length, if either varies."""
    for a, b in zip(first, second, strict=False):
        if isinstance(a, Length) or isinstance(b, Length):
            same(call, a, b)


def _whole_slices(call: Call, axis: int) -> Operand | None:
    """If the indices have an element for each of the data's, but only say which slices along the axis: those."""
    x, indices, extents = call[0], call[1], extents_of(call[1])
    _pair(call, *([*each[:axis], *each[axis + 1 :]] for each in (extents_of(x), extents)))
    own = indices.unexpanded or indices if isinstance(indices, Dynamic) else indices
    shape = (1,) * (indices.ndim - own.ndim) + own.shape
    is_list = math.prod(shape) == shape[axis] == indices.shape[axis]
    is_whole = all(at == axis or a == b for at, (a, b) in enumerate(zip(x.shape, indices.shape, strict=True)))
    if not (is_list and is_whole):
        return None
    return _positions(call, [call.reshape(own, [-1])], [extents_of(x)[axis]], [extents[axis]])


@translates("Gather", note=_OUTSIDE_NOTE, axis=ANY)
def _gather(call: Call) -> Results:
    x, indices, axis = call[0], call[1], call.axis(call.attribute("axis", 0), call[0].ndim)
    extents, own = extents_of(x), extents_of(indices)
    rows = _take(call, x, axis, _positions(call, [indices], [extents[axis]], own))
    return with_extents(call, rows, [*extents[:axis], *own, *extents[axis + 1 :]])


@translates("GatherND", note=_OUTSIDE_NOTE, batch_dims=ANY)
def _gather_nd(call: Call) -> Results:
    x, indices, batches = call[0], call[1], call.attribute("batch_dims", 0)
    extents, own = extents_of(x), extents_of(indices)[:-1]
    _pair(call, extents[:batches], own)
    coordinates = _counting(indices.shape[:-1])[:batches] + _last_axis_apart(call, indices)
    rows = call.reshape(x, [-1, *x.shape[len(coordinates) :]])
    positions = _positions(call, coordinates, extents[: len(coordinates)], own)
    return with_extents(call, _take(call, rows, 0, positions), [*own, *extents[len(coordinates) :]])


@translates(
    "GatherElements", note=f"{_OUTSIDE_NOTE} Unless the indices are constant, the time grows with that axis.", axis=ANY
)
def _gather_elements(call: Call) -> Results:
    """A run-time index is compared with every position of the axis, which suits short ones such as bins of depth."""
    x, indices, extents = call[0], call[1], extents_of(call[1])
    axis = call.axis(call.attribute("axis", 0), x.ndim)
    if (slices := _whole_slices(call, axis)) is not None:
        return with_extents(call, _take(call, x, axis, slices), extents)
    positions = _positions(call, [indices], [extents_of(x)[axis]], extents)
    if isinstance(positions, np.ndarray) and max(math.prod(x.shape[:-1]), x.shape[-1], positions.size) <= MOST_LISTED:
        coordinates: list[np.ndarray] = [*np.indices(positions.shape, sparse=True)]
        coordinates[axis] = positions
        rows, columns = np.divmod(np.ravel_multi_index(coordinates, x.shape), x.shape[-1])
        return with_extents(call, call.op("take", rows, columns, call.reshape(x, [-1, x.shape[-1]])), extents)
    for other, (own, wanted) in enumerate(zip(x.shape, indices.shape, strict=True)):
        x = x if other == axis or own == wanted else _take(call, x, other, np.arange(wanted))
    extent, after = x.shape[axis], indices.shape[axis + 1 :]
    positions = call.reshape(positions, [*indices.shape[: axis + 1], 1, *after])
    is_chosen = call.op("eq", positions, np.arange(extent).reshape([extent] + [1] * len(after)))
    chosen = call.op("where", is_chosen, call.reshape(x, [*x.shape[:axis], 1, *x.shape[axis:]]), 0)
    return with_extents(call, call.cast(call.op("sum", chosen, dim=axis + 1), call[0].dtype), extents)


def _updated(call: Call, x: Operand, axis: int, positions: Operand, updates: Operand) -> Results:
    fold = _FOLDS[call.attribute("reduction", "none")]
    result = call.reshape(call.op("index_reduce", x, positions, updates, dim=axis, reduce=fold), call[0].shape)
    return with_extents(call, result, extents_of(call[0]))


def _scattered(call: Call, coordinates: Sequence[Operand], own: Sequence[Extent]) -> Results:
    """At those of the data's first axes."""
    axes = len(coordinates)
    positions = call.reshape(_positions(call, coordinates, extents_of(call[0])[:axes], own), [-1])
    rows = call.reshape(call[0], [math.prod(call[0].shape[:axes]), -1])
    return _updated(call, rows, 0, positions, call.reshape(call[2], [positions.shape[0], -1]))


@translates("ScatterND", note=_SCATTER_NOTE, reduction=tuple(_FOLDS))
def _scatter_nd(call: Call) -> Results:
    coordinates, own = _last_axis_apart(call, call[1]), extents_of(call[1])[:-1]
    _pair(call, [*own, *extents_of(call[0])[len(coordinates) :]], extents_of(call[2]))
    return _scattered(call, coordinates, own)


@translates("ScatterElements", "Scatter", note=_SCATTER_NOTE, axis=ANY, reduction=tuple(_FOLDS))
def _scatter_elements(call: Call) -> Results:
    axis = call.axis(call.attribute("axis", 0), call[0].ndim)
    _pair(call, extents_of(call[1]), extents_of(call[2]))
    if (slices := _whole_slices(call, axis)) is not None:
        return _updated(call, call[0], axis, slices, call[2])
    coordinates = _counting(call[1].shape)
    coordinates[axis] = call[1]
    return _scattered(call, coordinates, extents_of(call[1]))


@translates(
    "GridSample",
    note="Two spatial axes.",
    mode=("linear", "bilinear", "nearest"),
    padding_mode=ANY,
    align_corners=ANY,
)
def _grid_sample(call: Call) -> Results:
    options = {name: call.attribute(name) for name in ("padding_mode", "align_corners")}
    mode = "nearest" if call.attribute("mode") == "nearest" else "bilinear"
    return call.op("grid_sample", call[0], call[1], mode=mode, **options)
