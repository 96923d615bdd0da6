"""ONNX's operators that only move elements."""

from __future__ import annotations

import dataclasses
import itertools
import math

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Dynamic, Operand, Results, translates

HEADING = "Layout"

MOST_LISTED = 2**24
_PAD_MODES = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}


def _select(call: Call, x: Operand, axis: int, indices: range) -> Operand:
    if indices == range(x.shape[axis]):
        return call.reshape(x, x.shape)
    if not 1 <= len(indices) <= MOST_LISTED:
        raise InvalidInput(f"a slice must have 1 to {MOST_LISTED:,} positions, but has {len(indices):,}")
    return call.op("index_select", x, dim=axis, index=indices)


@translates("Reshape", allowzero=ANY)
def _reshape(call: Call) -> Results:
    sizes = call.constant(1, "the shape").tolist()
    copies_zeros = not call.attribute("allowzero", 0)
    return call.reshape(
        call[0], [call[0].shape[axis] if size == 0 and copies_zeros else size for axis, size in enumerate(sizes)]
    )


@translates("Flatten", axis=ANY)
def _flatten(call: Call) -> Results:
    axis = call.attribute("axis", 1)
    axis = axis if axis == call[0].ndim else call.axis(axis, call[0].ndim)
    return call.reshape(call[0], [math.prod(call[0].shape[:axis]), -1])


@translates("Squeeze", axes=ANY)
def _squeeze(call: Call) -> Results:
    shape, listed = call[0].shape, call.integers("axes", 1)
    axes = (
        [axis for axis, size in enumerate(shape) if size == 1]
        if listed is None
        else [call.axis(each, len(shape)) for each in listed]
    )
    return call.reshape(call[0], [size for axis, size in enumerate(shape) if axis not in axes])


@translates("Unsqueeze", axes=ANY)
def _unsqueeze(call: Call) -> Results:
    shape, listed = list(call[0].shape), call.integers("axes", 1) or []
    for axis in sorted(call.axis(each, len(shape) + len(listed)) for each in listed):
        shape.insert(axis, 1)
    return call.reshape(call[0], shape)


@translates("Transpose", perm=ANY)
def _transpose(call: Call) -> Results:
    return call.permute(call[0], *call.attribute("perm", range(call[0].ndim)[::-1]))


@translates("Expand")
def _expand(call: Call) -> Results:
    x = call[0]
    expanded = call.op("expand", x, shape=call.constant(1, "the shape").tolist())
    return dataclasses.replace(expanded, unexpanded=x if isinstance(x, Dynamic) else None)


@translates("Tile")
def _tile(call: Call) -> Results:
    x = call[0]
    for axis, repeats in enumerate(call.constant(1, "the repeats").tolist()):
        before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
        spread = call.op("expand", call.reshape(x, [*before, 1, size, *after]), shape=(repeats, size, *after))
        x = call.reshape(spread, [*before, repeats * size, *after])
    return x


@translates("Concat", axis=ANY)
def _concat(call: Call) -> Results:
    parts = [part for part in call.operands if part is not None and 0 not in part.shape]
    return call.op("cat", *parts, dim=call.attribute("axis"))


@translates("Split", outputs=None, axis=ANY, split=ANY, num_outputs=ANY)
def _split(call: Call) -> Results:
    axis = call.axis(call.attribute("axis", 0), call[0].ndim)
    extent, count = call[0].shape[axis], len(call.node.output)
    each = math.ceil(extent / count)
    sizes = call.integers("split", 1) or [each] * (count - 1) + [extent - each * (count - 1)]
    if sum(sizes) != extent or len(sizes) != count:
        raise InvalidInput(f"an axis of {extent} cannot be split into the {count} parts {sizes}")
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return [_select(call, call[0], axis, range(first, end)) for first, end in bounds]


@translates("Slice", starts=ANY, ends=ANY, axes=ANY)
def _slice(call: Call) -> Results:
    x = call[0]
    starts, ends = call.required_integers("starts", 1), call.required_integers("ends", 2)
    axes = call.integers("axes", 3) or range(len(starts))
    for start, end, axis, step in zip(starts, ends, axes, call.integers("steps", 4) or [1] * len(starts), strict=True):
        extent = x.shape[call.axis(axis, x.ndim)]
        # Unlike Python, ONNX starts a backward slice that begins before the axis at its first element.
        x = _select(call, x, axis, range(extent)[max(start, -extent) : end : step])
    return x


@translates("Pad", mode=tuple(_PAD_MODES), pads=ANY, value=ANY)
def _pad(call: Call) -> Results:
    rank, sizes = call[0].ndim, call.required_integers("pads", 1)
    axes = [call.axis(axis, rank) for axis in call.integers("axes", 3) or range(rank)]
    sides = dict(zip(axes, zip(sizes[: len(axes)], sizes[len(axes) :], strict=True), strict=True))
    value = np.ravel(call.attribute("value", 0) if call.optional(2) is None else call.constant(2, "the value"))
    x = call[0]
    # What is cut off is gone before the rest is mirrored or repeated.
    for keep in (min, max):
        pad = [keep(size, 0) for axis in reversed(range(rank)) for size in sides.get(axis, (0, 0))]
        if any(pad):
            fill = float(value[0]) if value.size else 0.0
            x = call.op("pad", x, pad=pad, mode=_PAD_MODES[call.attribute("mode", "constant")], value=fill)
    return call.reshape(x, x.shape)


@translates("DepthToSpace", blocksize=ANY, mode=("DCR", "CRD"))
def _depth_to_space(call: Call) -> Results:
    (images, _, height, width), size = call[0].shape, call.attribute("blocksize")
    if call.attribute("mode", "DCR") == "DCR":
        blocks = call.permute(call.reshape(call[0], [images, size, size, -1, height, width]), 0, 3, 4, 1, 5, 2)
    else:
        blocks = call.permute(call.reshape(call[0], [images, -1, size, size, height, width]), 0, 1, 4, 2, 5, 3)
    return call.reshape(blocks, [images, -1, height * size, width * size])


@translates("SpaceToDepth", blocksize=ANY, mode=("DCR", "CRD"))
def _space_to_depth(call: Call) -> Results:
    (images, channels, height, width), size = call[0].shape, call.attribute("blocksize")
    blocks = call.reshape(call[0], [images, channels, height // size, size, width // size, size])
    order = (0, 3, 5, 1, 2, 4) if call.attribute("mode", "DCR") == "DCR" else (0, 1, 3, 5, 2, 4)
    return call.reshape(call.permute(blocks, *order), [images, -1, height // size, width // size])
