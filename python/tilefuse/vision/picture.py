"""A picture of patch features: their first three principal components as red, green and blue."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tilefuse.files import replacing
from tilefuse.vision.photo import Size

_CHANNELS = 3
_GAP_PIXELS = 8
# A few outlying patches would otherwise take up most of each channel's range.
_CLIPPED_PERCENT = 1


def principal_colours(features: NDArray[np.float32]) -> NDArray[np.uint8]:
    """`[patches, width]` to `[patches, 3]`. A component that the patches do not have stays dark."""
    centred = features.astype(np.float64) - features.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    colours = np.zeros((len(features), _CHANNELS), np.uint8)
    for channel, (variance, axis) in enumerate(zip(variances[::-1][:_CHANNELS], axes.T[::-1], strict=False)):
        scores = centred @ axis
        # An eigenvector's sign is arbitrary. The longer tail is made bright: the subject, as a rule.
        scores *= np.copysign(1, np.sum(scores**3))
        low, high = np.percentile(scores, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
        if high > low and variance > 1e-12 * variances[-1]:
            colours[:, channel] = np.rint(255 * np.clip((scores - low) / (high - low), 0, 1))
    return colours


def draw_beside(photo: Image.Image, patch_features: NDArray[np.float32], grid: Size, patch_pixels: int) -> Image.Image:
    """The part of `photo` that the patches cover, and to its right one square of colour for each patch."""
    width, height = grid.width * patch_pixels, grid.height * patch_pixels
    colours = Image.fromarray(principal_colours(patch_features).reshape(*grid, _CHANNELS))
    picture = Image.new("RGB", (2 * width + _GAP_PIXELS, height), "white")
    picture.paste(photo.crop((0, 0, width, height)))
    picture.paste(colours.resize((width, height), Image.Resampling.NEAREST), (width + _GAP_PIXELS, 0))
    return picture


def save_picture(picture: Image.Image, path: Path) -> None:
    with replacing(path) as file:
        picture.save(file, "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG")
