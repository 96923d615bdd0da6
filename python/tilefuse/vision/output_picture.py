"""A picture of those of a model's outputs that are shaped like images."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from tilefuse.text import printable
from tilefuse.vision.photo import Size
from tilefuse.vision.picture import principal_colours

_LEAST_SIDE = 4
_MOST_LEADING_TOKENS = 8
_PANEL_PIXELS = 384
_PANELS_IN_A_ROW = 4
_CAPTION_PIXELS = 18
_GAP_PIXELS = 8


class Grid(NamedTuple):
    """How the first element of an output's batch is an image."""

    size: Size
    channels: int
    has_channels_first: bool = False
    leading_rows: int = 0

    def pixels_of(self, values: NDArray[Any]) -> NDArray[np.float32]:
        count = math.prod(self.size)
        first = values.ravel()[: (self.leading_rows + count) * self.channels].astype(np.float32)
        rows = first.reshape(self.channels, -1).T if self.has_channels_first else first.reshape(-1, self.channels)
        return np.nan_to_num(rows[self.leading_rows :], posinf=0, neginf=0)


def grid_of(shape: Sequence[int], seen: Size | None) -> Grid | None:
    """Feature maps, channels first or last, and the tokens of an image's patches. `seen` is the input image's size."""

    def is_map(height: int, width: int) -> bool:
        return min(height, width) >= _LEAST_SIDE

    def is_like_input(height: int, width: int) -> bool:
        return seen is not None and math.isclose(height / width, seen.height / seen.width, rel_tol=0.15)

    if len(shape) == 4:
        first, last = Grid(Size(*shape[2:]), shape[1], True), Grid(Size(*shape[1:3]), shape[3])
        maps = [grid for grid in (first, last) if is_map(*grid.size)]
        return max(maps, key=lambda grid: is_like_input(*grid.size), default=None)
    if len(shape) == 3 and seen is not None:
        for patch in range(min(seen) // _LEAST_SIDE, 1, -1):
            size = Size(seen.height // patch, seen.width // patch)
            if 0 <= (leading := shape[1] - math.prod(size)) <= _MOST_LEADING_TOKENS and seen.height % patch == 0:
                return Grid(size, shape[2], leading_rows=leading)
    if len(shape) in (2, 3) and is_map(*shape[-2:]) and (seen is None or is_like_input(*shape[-2:])):
        return Grid(Size(*shape[-2:]), 1)
    return None


def draw_outputs(
    outputs: Mapping[str, NDArray[Any]], grids: Mapping[str, Grid], photo: Image.Image | None
) -> Image.Image:
    """The photo, if any, and a panel for each grid, each under its name."""
    panels = [] if photo is None else [("input", photo)]
    for name, grid in grids.items():
        pixels = grid.pixels_of(outputs[name])
        if grid.channels in (1, 3):
            low, high = float(pixels.min()), float(pixels.max())
            colours = np.rint(255 * (pixels.astype(np.float64) - low) / (high - low or 1)).astype(np.uint8)
            caption = f"{low:.3g} to {high:.3g}"
        else:
            colours, caption = principal_colours(pixels), "principal components"
        rgb = np.broadcast_to(colours.reshape(*grid.size, -1), (*grid.size, 3))
        panels.append((f"{printable(name)}: {caption}", Image.fromarray(np.ascontiguousarray(rgb))))

    def fitted(image: Image.Image) -> Image.Image:
        scale = _PANEL_PIXELS / max(image.size)
        resample = Image.Resampling.NEAREST if scale >= 2 else Image.Resampling.BILINEAR
        return image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)), resample)

    images = [fitted(image) for _, image in panels]
    across, down = _PANEL_PIXELS + _GAP_PIXELS, max(image.height for image in images) + _CAPTION_PIXELS
    rows = math.ceil(len(panels) / _PANELS_IN_A_ROW)
    picture = Image.new("RGB", (min(len(panels), _PANELS_IN_A_ROW) * across - _GAP_PIXELS, rows * down), "white")
    for index, ((caption, _), image) in enumerate(zip(panels, images, strict=True)):
        left, top = index % _PANELS_IN_A_ROW * across, index // _PANELS_IN_A_ROW * down
        ImageDraw.Draw(picture).text((left + 2, top + 3), caption[-64:], fill="black")
        picture.paste(image, (left, top + _CAPTION_PIXELS))
    return picture
