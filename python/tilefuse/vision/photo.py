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
    """How a checkpoint's preprocessor brings a photo to the network's size."""

    #: Keeping its proportions, the photo is scaled to cover this many times the size, and its middle is cut out.
    #: If None, all of it is stretched to the size.
    zoom: float | None
    resample: Image.Resampling

    def apply(self, photo: Image.Image, size: Size, magnification: int = 1) -> Image.Image:
        """A photo that has the size already is left as it is. A magnification shows the same part in more pixels."""
        box = (0.0, 0.0, float(photo.width), float(photo.height))
        if self.zoom is not None and (photo.height, photo.width) != size:
            scale = self.zoom * max(size.height / photo.height, size.width / photo.width)
            left, right = _middle(photo.width, scale, size.width)
            top, bottom = _middle(photo.height, scale, size.height)
            box = (left, top, right, bottom)
        return photo.resize((size.width * magnification, size.height * magnification), self.resample, box)


def _middle(length: int, scale: float, kept: int) -> tuple[float, float]:
    """Where the middle `kept` pixels of a scaled side lie in the original, rounded as transformers rounds."""
    scaled = max(int(round(length * scale, 6)), kept)
    first = (scaled - kept) // 2
    return first * length / scaled, (first + kept) * length / scaled
