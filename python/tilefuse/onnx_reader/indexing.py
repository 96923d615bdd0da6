"""ONNX's operators that read or write at positions which may be known only at run time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Dynamic, Operand, Results, translates
from tilefuse.onnx_reader.layout import MOST_LISTED

HEADING = "Indexing"

_OUTSIDE_NOTE = "An index outside its axis gives zeros, unless it is constant, when it is refused."
_SCATTER_NOTE = "Of updates that replace one element, the last wins. A run-time index outside its axis is ignored."
_FOLDS = {"none": "copy", "add": "sum", "mul": "prod", "max": "amax", "min": "amin"}


def _take(call: Call, x: Operand, axis: int, indices: Operand) -> Operand:
    if isinstance(indices, Dynamic):
        return call.op("embedding", indices, x, dim=axis)
    if indices.size > MOST_LISTED:
        raise InvalidInput(f"it may have at most {MOST_LISTED:,} indices, but has {indices.size:,}")
    selected = call.op("index_select", x, dim=axis, index=indices.ravel().tolist())
    return call.reshape(selected, [*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]])


def _flat_positions(call: Call, coordinates: Sequence[Operand], extents: Sequence[int]) -> Operand:
    """Row-major. A coordinate may count from the end, and one outside its axis gives a position outside them all."""
    total, fixed, terms = math.prod(extents), np.zeros((), np.int64), []
    for axis, (coordinate, extent) in enumerate(zip(coordinates, extents, strict=True)):
        step = math.prod(extents[axis + 1 :])
        if isinstance(coordinate, Dynamic):
            wrapped = call.op("where", call.op("lt", coordinate, 0), call.op("add", coordinate, extent), coordinate)
            is_inside = call.op("eq", call.op("clamp", wrapped, min=0, max=extent - 1), wrapped)
            terms.append(call.op("where", is_inside, call.op("mul", wrapped, step), total))
        elif (wrong := coordinate[(coordinate < -extent) | (coordinate >= extent)]).size:
            raise InvalidInput(f"an axis of {extent} elements has no index {wrong[0]}")
        else:
            fixed = fixed + coordinate.astype(np.int64) % extent * step
    positions: Operand = np.asarray(fixed)
    for term in terms:
        positions = call.op("add", term, positions)
    return positions


def _counting(shape: Sequence[int]) -> list[Operand]:
    """For each axis, the positions along it, to be broadcast over the others."""
    return list(np.indices(shape, sparse=True))


def _last_axis_apart(call: Call, x: Operand) -> list[Operand]:
    return [
        _take(call, x, x.ndim - 1, np.array(at)) if isinstance(x, Dynamic) else x[..., at] for at in range(x.shape[-1])
    ]


def _whole_slices(call: Call, axis: int) -> Operand | None:
    """If the indices have an element for each of the data's, but only say which slices along the axis: that list."""
    x, indices = call[0], call[1]
    own = indices.unexpanded or indices if isinstance(indices, Dynamic) else indices
    shape = (1,) * (indices.ndim - own.ndim) + own.shape
    is_list = math.prod(shape) == shape[axis] == indices.shape[axis]
    is_whole = all(at == axis or a == b for at, (a, b) in enumerate(zip(x.shape, indices.shape, strict=True)))
    return call.reshape(own, [-1]) if is_list and is_whole else None


@translates("Gather", note=_OUTSIDE_NOTE, axis=ANY)
def _gather(call: Call) -> Results:
    return _take(call, call[0], call.axis(call.attribute("axis", 0), call[0].ndim), call[1])


@translates("GatherND", note=_OUTSIDE_NOTE, batch_dims=ANY)
def _gather_nd(call: Call) -> Results:
    x, indices, batches = call[0], call[1], call.attribute("batch_dims", 0)
    coordinates = _counting(indices.shape[:-1])[:batches] + _last_axis_apart(call, indices)
    rows = call.reshape(x, [-1, *x.shape[len(coordinates) :]])
    return _take(call, rows, 0, _flat_positions(call, coordinates, x.shape[: len(coordinates)]))


@translates("GatherElements", note="An index outside its axis gives zeros. The time grows with that axis.", axis=ANY)
def _gather_elements(call: Call) -> Results:
    """Each index is compared with every position of the axis, which suits short ones such as bins of depth."""
    x, indices = call[0], call[1]
    axis = call.axis(call.attribute("axis", 0), x.ndim)
    if (slices := _whole_slices(call, axis)) is not None:
        return _take(call, x, axis, slices)
    for other, (own, wanted) in enumerate(zip(x.shape, indices.shape, strict=True)):
        x = x if other == axis or own == wanted else _take(call, x, other, np.arange(wanted))
    extent, after = x.shape[axis], indices.shape[axis + 1 :]
    positions = call.reshape(_flat_positions(call, [indices], [extent]), [*indices.shape[: axis + 1], 1, *after])
    is_chosen = call.op("eq", positions, np.arange(extent).reshape([extent] + [1] * len(after)))
    chosen = call.op("where", is_chosen, call.reshape(x, [*x.shape[:axis], 1, *x.shape[axis:]]), 0)
    return call.cast(call.op("sum", chosen, dim=axis + 1), call[0].dtype)


def _updated(call: Call, x: Operand, axis: int, positions: Operand, updates: Operand) -> Results:
    fold = _FOLDS[call.attribute("reduction", "none")]
    return call.reshape(call.op("index_reduce", x, positions, updates, dim=axis, reduce=fold), call[0].shape)


def _scattered(call: Call, coordinates: Sequence[Operand]) -> Results:
    """At those of the data's first axes."""
    extents = call[0].shape[: len(coordinates)]
    positions = call.reshape(_flat_positions(call, coordinates, extents), [-1])
    rows, updates = call.reshape(call[0], [math.prod(extents), -1]), call.reshape(call[2], [positions.shape[0], -1])
    return _updated(call, rows, 0, positions, updates)


@translates("ScatterND", note=_SCATTER_NOTE, reduction=tuple(_FOLDS))
def _scatter_nd(call: Call) -> Results:
    return _scattered(call, _last_axis_apart(call, call[1]))


@translates("ScatterElements", "Scatter", note=_SCATTER_NOTE, axis=ANY, reduction=tuple(_FOLDS))
def _scatter_elements(call: Call) -> Results:
    axis = call.axis(call.attribute("axis", 0), call[0].ndim)
    if (slices := _whole_slices(call, axis)) is not None:
        return _updated(call, call[0], axis, slices, call[2])
    coordinates = _counting(call[1].shape)
    coordinates[axis] = call[1]
    return _scattered(call, coordinates)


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
