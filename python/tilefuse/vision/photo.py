"""Photos as people have them, to the upright 8-bit RGB that a network takes."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from tilefuse.errors import InvalidInput

MAX_PHOTO_PIXELS = 256_000_000


class Size(NamedTuple):
    height: int
    width: int

    def __str__(self) -> str:
        return f"{self.height}x{self.width}"


def allow_large_photos() -> None:
    """For a command: it changes a setting of the whole process."""
    Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS // 2  # Pillow refuses at twice its setting


def load_photo(path: Path) -> Image.Image:
    """Alpha is dropped, as transformers drops it."""
    try:
        with warnings.catch_warnings(), Image.open(path) as photo:
            warnings.simplefilter("ignore")  # Pillow warns of damaged metadata, which the pixels do not need
            ImageOps.exif_transpose(photo, in_place=True)
            return _to_rgb(photo)
    except UnidentifiedImageError as error:
        raise InvalidInput(f"cannot read the image {path}: it is damaged, or in no format that Pillow reads") from error
    except Exception as error:  # each decoder has errors of its own for a damaged file
        raise InvalidInput(f"cannot read the image {path}: {getattr(error, 'strerror', None) or error}") from error


def _to_rgb(photo: Image.Image) -> Image.Image:
    if photo.mode == "CMYK" and (profile := photo.info.get("icc_profile")):
        inks = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if inks.profile.xcolor_space == "CMYK":
            return ImageCms.buildTransform(inks, ImageCms.createProfile("sRGB"), "CMYK", "RGB").apply(photo)
    if photo.mode.startswith(("I", "F")):  # deep grey, which Pillow would clip where it must be scaled
        samples = np.asarray(photo)
        white = 1 if photo.mode == "F" else 0xFFFF
        if not 0 <= samples.min() <= samples.max() <= white:
            raise ValueError(f"its samples run from {samples.min()} to {samples.max()}, outside 0 to {white}")
        if photo.mode == "I" and photo.format == "TIFF" and 0 < samples.max() <= 0xFF:
            raise ValueError("its samples are 32-bit integers of at most 255, so what is white cannot be told")
        photo = Image.fromarray((np.rint(samples * 255) if photo.mode == "F" else samples >> 8).astype(np.uint8))
    return photo.convert("RGB")


@dataclass(frozen=True)
class Framing:
    """How a photo is brought to any size, in the manner of a checkpoint's preprocessor."""

    #: The photo is scaled to this many times the size, and its middle is cut out. With one number it keeps its
    #: proportions and covers that; with two, for height and width, it is stretched. None stretches it to the size.
    zoom: float | tuple[float, float] | None
    resample: Image.Resampling

    def apply(self, photo: Image.Image, size: Size, magnification: int = 1) -> Image.Image:
        """A photo that has the size already is left as it is."""
        own, sides = Size(photo.height, photo.width), (float(size.height), float(size.width))
        if isinstance(self.zoom, tuple) and own != size:
            sides = (size.height * self.zoom[0], size.width * self.zoom[1])
        elif isinstance(self.zoom, int | float) and own != size:
            scale = self.zoom * max(size.height / own.height, size.width / own.width)
            sides = (own.height * scale, own.width * scale)
        scaled = Size(*(max(int(round(side, 6)), 1) for side in sides))
        return resize_and_crop(photo, scaled, size, self.resample, magnification)


def resize_and_crop(
    photo: Image.Image, scaled: Size, size: Size, resample: Image.Resampling, magnification: int = 1
) -> Image.Image:
    """The middle of the photo at the size `scaled`, on black where it is too small, rounded as transformers rounds.

    Only that part is computed. A magnification shows the same part in more pixels.
    """
    top, left = (scaled.height - size.height) // 2, (scaled.width - size.width) // 2
    height, width = map(min, scaled, size)
    rows = [(max(top, 0) + offset) * photo.height / scaled.height for offset in (0, height)]
    columns = [(max(left, 0) + offset) * photo.width / scaled.width for offset in (0, width)]
    box = (columns[0], rows[0], columns[1], rows[1])
    part = photo.resize((width * magnification, height * magnification), resample, box)
    left, top = min(left, 0) * magnification, min(top, 0) * magnification
    return part.crop((left, top, left + size.width * magnification, top + size.height * magnification))
