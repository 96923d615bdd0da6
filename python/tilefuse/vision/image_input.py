"""A photo, fitted to one input of a model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.model_file import MAX_ELEMENTS
from tilefuse.onnx_reader.ports import Port
from tilefuse.vision.photo import Size

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def axes_of(shape: Sequence[int | str]) -> str | None:
    """The letters N, C, H and W in the order in which an image has that shape, if it can."""
    for axes in ("NCHW", "NHWC", "CHW", "HWC"):
        if len(axes) == len(shape) and shape[axes.index("C")] in (1, 3):
            return axes
    return "NCHW" if len(shape) == 4 and isinstance(shape[1], str) else None


class ImageInput:
    """All of the photo is stretched to the input's size, so that positions in the outputs scale back to it."""

    def __init__(
        self, port: Port, photo: Image.Image, mean: Sequence[float] | None = None, std: Sequence[float] | None = None
    ) -> None:
        shape = ("?",) * 4 if port.shape is None else port.shape
        axes = axes_of(shape)
        if axes is None or not (port.dtype.kind == "f" or port.dtype == np.uint8):
            raise InvalidInput(f"the input {port} takes no image: that needs 1 or 3 channels, and floats or uint8")
        sizes = {"N": 1, "C": 3, "H": photo.height, "W": photo.width}
        sizes |= {axis: size for axis, size in zip(axes, shape, strict=True) if isinstance(size, int)}
        if math.prod(sizes.values()) > MAX_ELEMENTS:
            raise InvalidInput(f"the input {port} would have more than the limit of {MAX_ELEMENTS:,} elements")
        own, size = Size(photo.height, photo.width), Size(sizes["H"], sizes["W"])

        #: As the model sees it.
        self.photo = photo.resize((size.width, size.height), Image.Resampling.BILINEAR)
        steps = [f"{own} pixels" + (", not resized" if own == size else f", stretched to {size}")]
        values = np.asarray(self.photo if sizes["C"] == 3 else self.photo.convert("L")).reshape(1, *size, -1)
        steps.append(f"{'RGB' if sizes['C'] == 3 else 'grey'} as {axes}")
        if port.dtype == np.uint8:
            if mean or std:
                raise InvalidInput(f"the input {port} takes bytes, which --mean and --std cannot be applied to")
            steps.append("bytes as they are")
        else:
            mean, std = mean or _default(IMAGENET_MEAN, sizes["C"]), std or _default(IMAGENET_STD, sizes["C"])
            if max(len(mean), len(std)) > sizes["C"] or min(std) <= 0:
                raise InvalidInput(f"the input {port} needs a mean and a positive deviation for {sizes['C']} channels")
            with np.errstate(all="ignore"):
                values = (values / np.float32(255) - np.array(mean, np.float32)) / np.array(std, np.float32)
            steps.append(f"(pixel / 255 - mean) / std with mean {_text(mean)} and std {_text(std)}")
        if sizes["N"] > 1:
            steps.append(f"repeated {sizes['N']} times")
        batch = np.repeat(values, sizes["N"], axis=0).transpose(["NHWC".index(axis) for axis in ("N" + axes)[-4:]])
        self.values = batch if "N" in axes else batch[0]
        self.description = ", ".join(steps)


def _default(per_channel: Sequence[float], channels: int) -> Sequence[float]:
    return per_channel if channels == 3 else [round(sum(per_channel) / 3, 3)]


def _text(values: Sequence[float]) -> str:
    return ",".join(f"{value:g}" for value in values)
