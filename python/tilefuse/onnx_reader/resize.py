"""ONNX's Resize, and Upsample, which it replaced."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Results, translates

HEADING = "Resizing"

_MODES = ("nearest", "linear", "cubic")


def _listed(call: Call, index: int, what: str) -> list[Any]:
    values = call.fixed(index, what)
    return [] if values is None else values.ravel().tolist()


def _scaled(length: int, scale: float) -> int:
    """In fp32, where 10 * 0.7 is 7."""
    return math.floor(np.float32(length) * np.float32(scale))


def _spread(values: list[Any], axes: list[int], others: list[Any], what: str) -> list[Any]:
    """A value for every axis, from those of some."""
    if len(values) != len(axes):
        raise InvalidInput(f"{what} must have a value for each of {len(axes)} axes, but has {len(values)}")
    given = dict(zip(axes, values, strict=True))
    return [given.get(axis, other) for axis, other in enumerate(others)]


@translates("Upsample", note="Constant scales.", mode=_MODES[:2], scales=ANY)
def _upsample(call: Call) -> Results:
    return _by_old_rules(call)


def _by_old_rules(call: Call) -> Results:
    shape = call[0].shape
    given = call.attribute("scales") or _listed(call, 1, "the scales")
    scales = _spread(given, list(range(len(shape))), list(shape), "scales")
    x, mode = call[0], call.attribute("mode", "nearest")
    # The nearest pixel is the one before along an axis that grows, and the one after along one that shrinks.
    for rounding, bound in (("ceil", min), ("floor", max)):
        own = [bound(scale, 1) for scale in scales]
        sizes = list(map(_scaled, x.shape, own))
        x = call.op("resize", x, sizes=sizes, scales=own, mode=mode, coordinates="asymmetric", rounding=rounding)
    return x


@translates(
    "Resize",
    note="Constant scales or sizes.",
    mode=_MODES,
    keep_aspect_ratio_policy=("stretch", "not_larger", "not_smaller"),
    **dict.fromkeys(["antialias", "axes", "coordinate_transformation_mode", "cubic_coeff_a", "exclude_outside"], ANY),
    **dict.fromkeys(["extrapolation_value", "nearest_mode"], ANY),
)
def _resize(call: Call) -> Results:
    if call.opset < 11:
        return _by_old_rules(call)
    shape, rank = list(call[0].shape), call[0].ndim
    axes = [call.axis(axis, rank) for axis in call.attribute("axes", range(rank))]
    scales, sizes = _listed(call, 2, "the scales"), _listed(call, 3, "the sizes")
    if bool(scales) == bool(sizes):
        raise InvalidInput("it must have either scales or sizes")
    if scales:
        scales = _spread(scales, axes, [1] * rank, "scales")
        sizes = list(map(_scaled, shape, scales))
    else:
        sizes = _spread(sizes, axes, shape, "sizes")
        scales = [size / length for size, length in zip(sizes, shape, strict=True)]
        if (policy := call.attribute("keep_aspect_ratio_policy", "stretch")) != "stretch":
            common = (min if policy == "not_larger" else max)(scales[axis] for axis in axes)
            scales = _spread([common] * len(axes), axes, [1] * rank, "sizes")
            sizes = [math.floor(length * scale + 0.5) for length, scale in zip(shape, scales, strict=True)]
    coordinates, roi = call.attribute("coordinate_transformation_mode", "half_pixel"), None
    if coordinates == "tf_crop_and_resize":
        given = _listed(call, 1, "the region")
        roi = _spread(given[: len(axes)], axes, [0] * rank, "roi") + _spread(
            given[len(axes) :], axes, [1] * rank, "roi"
        )
    return call.op(
        "resize",
        call[0],
        sizes=sizes,
        scales=scales,
        mode=call.attribute("mode"),
        coordinates=coordinates,
        rounding=call.attribute("nearest_mode"),
        cubic_coefficient=call.attribute("cubic_coeff_a"),
        exclude_outside=call.attribute("exclude_outside"),
        antialias=call.attribute("antialias"),
        roi=roi,
        fill=call.attribute("extrapolation_value"),
    )
