"""The stock operations that read or write at positions which a tensor holds."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._stock.layout import axis_of, selected, transposed
from tilefuse.ttnn._stock.table import CORES, MEMORY, OUTPUT, define
from tilefuse.ttnn._stock.values import FP32, Value, apply, call, floating, move, moved, reshaped

#: Each element takes a row of a tile while it is looked up, so a program gets only about so many.
_ELEMENTS_AT_ONCE = 2**19
#: A position past the end of any axis.
_NOWHERE = 2**26
_FOLDS = {None: "copy", "add": "sum", "multiply": "prod", "amax": "amax", "amin": "amin"}


def _by_rows(function: Callable[..., Value], axis: int, x: Value, index: Value, *more: Value) -> Value:
    """Calls `function(elements, positions, *more)` with lists of one element a row, for a few lines at a time.

    A line runs along `axis`, and all operands have the same other axes.
    """
    turned = [transposed(each, axis, -1) for each in (x, index, *more)]
    outer, length = turned[0].shape[:-1], x.shape[axis]
    matrices = [reshaped(each, [math.prod(outer), each.shape[-1]]) for each in turned]
    lines, step = range(math.prod(outer)), max(_ELEMENTS_AT_ONCE // max(length, index.shape[axis]), 1)
    results = []
    for first in lines[::step]:
        elements, at, *others = (selected(each, 0, lines[first : first + step]) for each in matrices)
        positions = apply("where", (at >= 0) * (at < length), at + at.counting(0) * length, _NOWHERE)
        elements, *others = (reshaped(each, [math.prod(each.shape), 1]) for each in (elements, *others))
        result = function(elements, reshaped(positions, [math.prod(at.shape)]), *others)
        # Computed now, so that the long lists are freed.
        results.append(Value.of(reshaped(result, [at.shape[0], math.prod(result.shape) // at.shape[0]]).tensor))
    joined = move("cat", *results, dim=0) if len(results) > 1 else results[0]
    return transposed(reshaped(joined, [*outer, joined.shape[-1]]), axis, -1)


def _indexed_axis(x: Value, dim: int, index: Value) -> int:
    axis = axis_of(dim, len(x.shape))
    sizes = enumerate(zip(index.shape, x.shape, strict=False))
    if len(index.shape) != len(x.shape) or any(at != axis and own > most for at, (own, most) in sizes):
        raise InvalidInput(f"an index of shape {index.shape} does not fit into {x.shape} beside axis {dim}")
    return axis


def _cropped(x: Value, shape: list[int], but: int | None = None) -> Value:
    for axis, size in enumerate(shape):
        x = x if axis == but else selected(x, axis, range(size))
    return x


def _gather(x: Value, dim: int, index: Value) -> Value:
    axis, positions = _indexed_axis(x, dim, index), index.to(FP32)

    def look_up(elements: Value, at: Value) -> Value:
        return call("embedding", at, elements, indices=0)

    return moved(lambda part: _by_rows(look_up, axis, _cropped(floating(part), index.shape, axis), positions), x)


def _scatter(x: Value, dim: int, index: Value, source: Value, reduce: str | None = None) -> Value:
    axis = _indexed_axis(x, dim, index)
    if reduce not in _FOLDS:
        raise InvalidInput(f"reduce must be one of {', '.join(map(repr, _FOLDS))}, but is {reduce!r}")
    if len(source.shape) != len(index.shape) or any(a < b for a, b in zip(source.shape, index.shape, strict=True)):
        raise InvalidInput(f"the source of shape {source.shape} is smaller than the index of {index.shape}")
    sizes = reversed(list(enumerate(zip(x.shape, index.shape, strict=True))))
    margins = [size for at, (most, own) in sizes for size in (0, 0 if at == axis else most - own)]

    def widened(part: Value, value: int) -> Value:
        return move("pad", part, pad=margins, value=value) if any(margins) else part

    def update(elements: Value, at: Value, updates: Value) -> Value:
        return call("index_reduce", elements, at, updates, indices=1, dim=0, reduce=_FOLDS[reduce])

    def scatter(old: Value, new: Value) -> Value:
        return _by_rows(update, axis, floating(old), positions, widened(_cropped(floating(new), index.shape), 0))

    positions = widened(index.to(FP32), _NOWHERE)
    return moved(scatter, x, source) if reduce is None else scatter(x, source)


def _embedding(indices: Value, weight: Value) -> Value:
    if len(weight.shape) < 2 or math.prod(weight.shape[:-2]) != 1:
        raise InvalidInput(f"the weight must be one matrix, but has shape {weight.shape}")
    shape = indices.shape
    at = indices.to(FP32) if len(shape) < 3 else reshaped(indices.to(FP32), [shape[0], math.prod(shape[1:])])
    return moved(lambda rows: call("embedding", at, reshaped(rows, weight.shape[-2:]), indices=0), weight)


define("gather", f"input, dim, index, *, ~sparse_grad=False, {MEMORY}, out=None, {CORES}", _gather)
define("scatter", f"input, dim, index, src, *, {MEMORY}, reduce=None, {CORES}", _scatter)
define("scatter_add", f"input, dim, index, src, *, {MEMORY}, {CORES}", functools.partial(_scatter, reduce="add"))
define(
    "embedding",
    "input_tensor, weight, *, ~padding_idx=None, layout=None, ~embeddings_type=EmbeddingsType.GENERIC, dtype=None, "
    + OUTPUT,
    _embedding,
    takes_after=slice(1, None),
)
