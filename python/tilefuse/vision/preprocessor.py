"""What a checkpoint's image processor would do to a photo, read from its settings as transformers reads them."""

from __future__ import annotations

import re
from typing import Any

from PIL import Image

from tilefuse.vision.photo import Framing, Size, resize_and_crop
from tilefuse.vision.settings import Settings, is_count

# What each class assumes for a setting that a checkpoint leaves out.
_VIT: dict[str, Any] = {
    "do_resize": True,
    "size": 224,
    "default_to_square": True,
    "resample": Image.Resampling.BILINEAR,
    "do_center_crop": False,
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "image_mean": 0.5,
    "image_std": 0.5,
}
_DEIT = _VIT | {"size": 256, "resample": Image.Resampling.BICUBIC, "do_center_crop": True, "crop_size": 224}
_BIT = _DEIT | {
    "size": 224,
    "default_to_square": False,
    "image_mean": [0.48145466, 0.4578275, 0.40821073],
    "image_std": [0.26862954, 0.26130258, 0.27577711],
}
_CLASSES = {
    "ViT": _VIT,
    "DeiT": _DEIT,
    "Bit": _BIT,
    "CLIP": _BIT,
    "Beit": _DEIT | {"size": 224, "do_center_crop": False},
}
_CLASS_OF_FAMILY = {"dinov2": "Bit", "vit": "ViT"}
_CLASS_NAME = re.compile(f"({'|'.join(_CLASSES)})(?:ImageProcessor(?:Fast|Pil)?|FeatureExtractor)")
#: The published checkpoints' settings, for one that has no preprocessor at all.
_DINOV2 = {"size": 256, "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


class Preprocessor:
    def __init__(self, settings: Settings, family: str, image_size: Any) -> None:
        """`image_size` is that of the network."""
        if settings.path is None:
            settings.fill_in(_DINOV2 if family == "dinov2" else {"size": image_size})
        settings.fill_in(_CLASSES[_class_of(settings) or _CLASS_OF_FAMILY[family]])
        for key in ("do_pad", "use_square_size"):
            settings.get(key, "false, as tilefuse does not have it", lambda value: not value)
        settings.get(
            "auto_map",
            "without an image processor, as tilefuse runs no code of a checkpoint",
            lambda value: not re.search("ImageProcessor|FeatureExtractor", str(value)),
        )
        #: Keywords of `EncoderConfig`.
        self.normalisation = _read_normalisation(settings)
        #: A size, or the length of the shorter side.
        self._resized = _read_size(settings) if settings.flag("do_resize") else None
        self._cropped = settings.size("crop_size") if settings.flag("do_center_crop") else None
        resample = settings.get("resample", "a filter of Pillow, 0 to 5", lambda value: value in [*Image.Resampling])
        self._resample = Image.Resampling(resample)

    def size_for(self, photo: Size) -> Size:
        return self._cropped or self._scaled(photo)

    def apply(self, photo: Image.Image, magnification: int = 1) -> Image.Image:
        own = Size(photo.height, photo.width)
        return resize_and_crop(photo, self._scaled(own), self.size_for(own), self._resample, magnification)

    def framing(self) -> Framing:
        """For a size that the user chooses."""
        resized, cropped = self._resized, self._cropped
        if cropped is None:
            return Framing(None, self._resample)
        if isinstance(resized, Size):
            return Framing((resized.height / cropped.height, resized.width / cropped.width), self._resample)
        return Framing(max((resized or 0) / min(cropped), 1), self._resample)

    def _scaled(self, photo: Size) -> Size:
        if isinstance(self._resized, int):
            return Size(*(self._resized * side // min(photo) for side in photo))
        return self._resized or photo


def _class_of(settings: Settings) -> str | None:
    for key in ("image_processor_type", "feature_extractor_type"):
        if key in settings.values:
            rule = f"the image processor of one of {', '.join(_CLASSES)}"
            name = settings.get(key, rule, lambda value: bool(_CLASS_NAME.fullmatch(str(value))))
            return _CLASS_NAME.sub(r"\1", name)
    return None


def _read_normalisation(settings: Settings) -> dict[str, Any]:
    """The encoder always divides by 255, so any other rescaling moves into its mean and standard deviation."""
    white = 255 * (settings.positive("rescale_factor") if settings.flag("do_rescale") else 1)
    if not settings.flag("do_normalize"):
        settings.values |= {"image_mean": 0, "image_std": 1}
    return {key: [value / white for value in settings.per_channel(key)] for key in ("image_mean", "image_std")}


def _read_size(settings: Settings) -> Size | int:
    size = settings.values.get("size")
    if is_count(size) and not settings.flag("default_to_square"):
        return settings.count("size")
    if isinstance(size, dict) and size.keys() == {"shortest_edge"} and is_count(size["shortest_edge"]):
        return int(size["shortest_edge"])
    return settings.size("size", "a number of pixels, a height and a width, or a shortest_edge alone")
