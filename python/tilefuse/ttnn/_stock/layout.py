"""The stock operations that move elements, or change their dtype."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._memory import DRAM_MEMORY_CONFIG
from tilefuse.ttnn._stock.table import COMPUTE, CORES, MEMORY, OUTPUT, Result, define
from tilefuse.ttnn._stock.values import Value, apply, move, moved, reshaped

#: The positions of such an axis are listed one by one.
_MOST_REPEATED = 2**24


def axis_of(dim: int, rank: int) -> int:
    if not -rank <= operator.index(dim) < rank:
        raise InvalidInput(f"a tensor of {rank} axes has no axis {dim}")
    return dim % rank


def transposed(x: Value, first: int = -2, second: int = -1) -> Value:
    order = list(range(len(x.shape)))
    a, b = axis_of(first, len(order)), axis_of(second, len(order))
    order[a], order[b] = b, a
    return x if a == b else move("permute", x, dims=order)


def selected(x: Value, dim: int, positions: Sequence[int]) -> Value:
    is_whole = list(positions) == list(range(x.shape[axis_of(dim, len(x.shape))]))
    return x if is_whole else move("index_select", x, dim=dim, index=list(positions))


def _along_each_axis(x: Value, positions: Sequence[Sequence[int]]) -> Value:
    def select(x: Value) -> Value:
        for axis, own in enumerate(positions):
            x = selected(x, axis, own)
        return x

    return moved(select, x)


def _ranges(shape: Sequence[int], starts: Sequence[int], ends: Sequence[int], steps: Any) -> list[range]:
    steps = [1] * len(shape) if steps is None else steps
    if not len(shape) == len(starts) == len(ends) == len(steps):
        raise InvalidInput(f"the starts, ends and steps must each have {len(shape)} numbers, one for each axis")
    if any(step < 1 for step in steps):
        raise InvalidInput(f"the steps must be positive, but are {list(steps)}")
    return [range(size)[start:end:step] for size, start, end, step in zip(shape, starts, ends, steps, strict=True)]


def split(x: Value, sizes: int | Sequence[int], dim: int) -> list[Value]:
    length = x.shape[axis_of(dim, len(x.shape))]
    if min(np.atleast_1d(sizes), default=0) < 1 or (not isinstance(sizes, int) and sum(sizes) != length):
        raise InvalidInput(f"an axis of {length} elements cannot be split by {sizes}")
    starts = range(0, length, sizes) if isinstance(sizes, int) else [0, *itertools.accumulate(sizes[:-1])]
    return [selected(x, dim, range(first, end)) for first, end in itertools.pairwise([*starts, length])]


def _chunk(x: Value, chunks: int, dim: int) -> list[Value]:
    if chunks < 1:
        raise InvalidInput(f"the number of chunks must be positive, but is {chunks}")
    return split(x, -(-x.shape[axis_of(dim, len(x.shape))] // chunks), dim)


def _narrow(x: Value, dim: int, start: int, length: int) -> Value:
    size = x.shape[axis_of(dim, len(x.shape))]
    if not (-size <= start < size and start % size + length <= size):
        raise InvalidInput(f"an axis of {size} elements has no {length} of them from {start} on")
    return selected(x, dim, range(start % size, start % size + length))


def _concat(parts: list[Value], dim: int) -> Value:
    return move("cat", *parts, dim=dim)


def _stack(parts: list[Value], dim: int) -> Value:
    axis = axis_of(dim, len(parts[0].shape) + 1)
    return move("cat", *(reshaped(x, [*x.shape[:axis], 1, *x.shape[axis:]]) for x in parts), dim=axis)


def _margins(shape: Sequence[int], *arguments: Any) -> list[tuple[int, int]]:
    """For every axis, from the pairs of the last ones, or from the result's shape and the input's place in it."""
    if len(arguments) == 2:
        margins = [(start, end - start - size) for end, start, size in zip(*arguments, shape, strict=False)]
    else:
        margins = [(0, 0)] * (len(shape) - len(arguments[0])) + [tuple(pair) for pair in arguments[0]]
    if len(margins) != len(shape) or any(len(pair) != 2 or min(pair) < 0 for pair in margins):
        raise InvalidInput(f"a tensor of shape {list(shape)} cannot be padded by {margins}")
    return margins


def _pad(x: Value, *arguments: Any) -> Value:
    margins = _margins(x.shape, *arguments[:-1])
    return move("pad", x, pad=[size for pair in reversed(margins) for size in pair], value=arguments[-1])


def _repeated(size: int, count: int) -> range:
    if not 1 <= size * count <= _MOST_REPEATED:
        raise InvalidInput(f"a repeated axis must have 1 to {_MOST_REPEATED} elements, but would have {size * count}")
    return range(size * count)


def _repeat(x: Value, repeats: Sequence[int]) -> Value:
    counts = [1] * (len(x.shape) - len(repeats)) + list(repeats)
    x = reshaped(x, [1] * (len(counts) - len(x.shape)) + x.shape)
    return _along_each_axis(
        x, [[at % size for at in _repeated(size, count)] for size, count in zip(x.shape, counts, strict=True)]
    )


def _repeat_interleave(x: Value, repeats: int, dim: int) -> Value:
    return selected(x, dim, [at // repeats for at in _repeated(x.shape[axis_of(dim, len(x.shape))], repeats)])


def _expand(x: Value, shape: Sequence[int]) -> Value:
    own = [1] * (len(shape) - len(x.shape)) + x.shape
    sizes = [size if wanted == -1 else wanted for size, wanted in zip(own, shape, strict=False)]
    if len(sizes) != len(own) or any(size not in (1, wanted) for size, wanted in zip(own, sizes, strict=True)):
        raise InvalidInput(f"the shape {x.shape} cannot be expanded to {list(shape)}")
    return move("expand", x, shape=sizes)


def _roll(x: Value, shifts: Any, dims: Any = None) -> Value:
    if dims is None:
        return reshaped(_roll(reshaped(x, [math.prod(x.shape)]), shifts, 0), x.shape)
    if np.size(shifts) != np.size(dims):
        raise InvalidInput(f"there must be a shift for each axis, but they are {shifts} and {dims}")
    for shift, dim in zip(np.atleast_1d(shifts), np.atleast_1d(dims), strict=True):
        x = selected(x, dim, np.roll(np.arange(x.shape[axis_of(dim, len(x.shape))]), shift).tolist())
    return x


def _triangle(comparison: str) -> Callable[[Value, int], Value]:
    def triangle(x: Value, diagonal: int) -> Value:
        axis_of(-2, len(x.shape))
        is_kept = apply(comparison, x.counting(-1) - diagonal, x.counting(-2))
        return moved(lambda part: apply("where", is_kept, part, 0), x)

    return triangle


def _same(x: Value, *others: Value) -> Value:
    return x


define(
    "permute",
    [f"input_tensor, dims, *, {MEMORY}, ~pad_value=0.0", "input_tensor, dims, ~pad_value=0.0"],
    lambda x, dims: move("permute", x, dims=list(dims)),
)
define(
    "transpose",
    [f"input_tensor, dim1, dim2, *, {MEMORY}, ~pad_value=0.0", "input_tensor, dim1, dim2, ~pad_value=0.0"],
    transposed,
)
define(
    "concat",
    f"tensors, dim=0, *, {OUTPUT}, !groups=1, {CORES}",
    _concat,
    result=Result(memory=DRAM_MEMORY_CONFIG),
)
define("stack", "input_tensors, dim", _stack, result=Result(memory=DRAM_MEMORY_CONFIG))
define(
    "slice",
    [
        f"input_tensor, {bounds}, *, {OUTPUT}, !pad_value=None, {CORES}"
        for bounds in ("slice_start, slice_end, slice_step=None", "starts, ends, steps")
    ],
    lambda x, *bounds: _along_each_axis(x, _ranges(x.shape, *bounds)),
    on_host=lambda array, *bounds: array[np.ix_(*_ranges(array.shape, *bounds))],
)
define("narrow", "input_tensor, dim, start, length", _narrow)
define("split", f"input_tensor, split_size, dim=0, *, {MEMORY}", split)
define("chunk", "input_tensor, chunks, dim", _chunk)
define(
    "pad",
    [
        f"input_tensor, {margins}, value, *, ~use_multicore=True, {MEMORY}, {CORES}"
        for margins in ("padding", "output_padded_shape, input_tensor_start")
    ],
    _pad,
    on_host=lambda array, *rest: np.pad(array, _margins(array.shape, *rest[:-1]), constant_values=rest[-1]),
)
define("repeat", f"input_tensor, repeat_dims, *, {MEMORY}, optional_output_tensor=None", _repeat)
define("repeat_interleave", f"input_tensor, repeats, dim, *, {MEMORY}", _repeat_interleave)
define("expand", f"input_tensor, output_shape, *, {MEMORY}", _expand)
define("roll", [f"input_tensor, shifts, dim, *, {MEMORY}", f"input_tensor, shifts, *, {MEMORY}"], _roll)
define("tril", f"input_tensor, *, diagonal=0, {MEMORY}", _triangle("le"))
define("triu", f"input_tensor, *, diagonal=0, {MEMORY}", _triangle("ge"))
define(
    "typecast",
    [f"input_tensor, {dtypes}, *, {OUTPUT}, {CORES}" for dtypes in ("dtype", "~input_dtype, output_dtype")],
    _same,
    on_host=np.asarray,
)
define("to_dtype", "tensor, dtype", _same, on_host=np.asarray)
define("clone", f"input, *, dtype=None, {MEMORY}, {COMPUTE}", _same)
define("copy", "input_a, input_b", _same, in_place=1)
