"""A DINOv2 or ViT checkpoint in the layout of transformers: its network, its preprocessor and its weights."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.vision.model_files import ModelFiles, read_json
from tilefuse.vision.photo import Framing, Size
from tilefuse.vision.weights import Weights

# What transformers assumes for a setting that a checkpoint leaves out, by model_type.
_NETWORK = {"hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "hidden_act": "gelu"}
_NETWORK_DEFAULTS: dict[str, dict[str, Any]] = {
    "dinov2": {**_NETWORK, "patch_size": 14, "layer_norm_eps": 1e-6, "mlp_ratio": 4},
    "vit": {**_NETWORK, "patch_size": 16, "layer_norm_eps": 1e-12, "intermediate_size": 3072, "image_size": 224},
}
_PREPROCESSOR = {"do_normalize": True, "do_rescale": True, "rescale_factor": 1 / 255}
_PREPROCESSOR_DEFAULTS: dict[str, dict[str, Any]] = {
    "dinov2": {
        **_PREPROCESSOR,
        "image_mean": [0.485, 0.456, 0.406],
        "image_std": [0.229, 0.224, 0.225],
        "resample": Image.Resampling.BICUBIC,
        "do_center_crop": True,
        "size": 256,
        "crop_size": 224,
    },
    "vit": {**_PREPROCESSOR, "image_mean": 0.5, "image_std": 0.5, "resample": Image.Resampling.BILINEAR},
}
_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}
_LARGEST_SETTING = 1 << 20


class Checkpoint:
    """Settings are read and checked at once; the weights are fetched when they are first used."""

    #: The size of image that the preprocessor makes.
    size: Size
    framing: Framing

    def __init__(self, name: str) -> None:
        self._files = ModelFiles(name)
        network = _Settings(self._files.require("config.json"))
        family = network.values.get("model_type")
        if not isinstance(family, str) or family not in _NETWORK_DEFAULTS:
            known = " and ".join(_NETWORK_DEFAULTS)
            raise InvalidInput(f"the model {name} has the unknown architecture {family!r}; tilefuse runs {known}")
        network.fill_in(_NETWORK_DEFAULTS[family])
        self._encoder_settings = _read_network(network, family)

        preprocessor = _Settings(self._files.find("preprocessor_config.json"))
        preprocessor.fill_in(_PREPROCESSOR_DEFAULTS[family])
        preprocessor.fill_in({"size": network.values.get("image_size")})
        self._encoder_settings |= _read_normalisation(preprocessor)
        self.size, self.framing = _read_framing(preprocessor)

    @functools.cached_property
    def weights(self) -> Weights:
        return Weights(self._files)

    @property
    def paths(self) -> list[Path]:
        """The files that have been read so far."""
        return self._files.found

    @property
    def patch_size(self) -> int:
        return int(self._encoder_settings["patch_size"])

    def encoder_config(self, precise: bool = False) -> _core.EncoderConfig:
        return _core.EncoderConfig(**self._encoder_settings, precise=precise)


class _Settings:
    """A JSON file whose values are checked as they are read."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.values = {key: value for key, value in (read_json(path) if path else {}).items() if value is not None}

    def fill_in(self, defaults: dict[str, Any]) -> None:
        self.values = defaults | self.values

    def get(self, key: str, rule: str, is_valid: Callable[[Any], bool]) -> Any:
        value = self.values.get(key)
        if not is_valid(value):
            raise InvalidInput(f"{self._path or 'the model'}: {key} must be {rule}, not {value!r}")
        return value

    def count(self, key: str) -> int:
        return int(self.get(key, f"a whole number from 1 to {_LARGEST_SETTING}", _is_count))

    def positive(self, key: str) -> float:
        return float(self.get(key, "a number above 0", lambda value: _is_number(value) and value > 0))

    def per_channel(self, key: str) -> list[float]:
        def is_valid(value: Any) -> bool:
            return _is_number(value) or (isinstance(value, list) and len(value) == 3 and all(map(_is_number, value)))

        value = self.get(key, "one number or three", is_valid)
        return value if isinstance(value, list) else [value] * 3

    def size(self, key: str) -> Size:
        size = _as_size(
            self.get(key, "a number of pixels, or a height and a width", lambda value: bool(_as_size(value)))
        )
        assert size is not None
        return size


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST_SETTING


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 1 and value == int(value)


def _as_size(value: Any) -> Size | None:
    if isinstance(value, dict):
        value = value.get("shortest_edge") or [value.get("height"), value.get("width")]
    sides = value if isinstance(value, list) else [value, value]
    return Size(*map(int, sides)) if len(sides) == 2 and all(map(_is_count, sides)) else None


def _read_network(network: _Settings, family: str) -> dict[str, Any]:
    network.get("num_channels", "3", lambda value: value in (None, 3))
    network.get("use_swiglu_ffn", "false, as tilefuse has no SwiGLU layer", lambda value: not value)
    activation = network.get("hidden_act", f"one of {', '.join(_ACTIVATIONS)}", lambda value: value in [*_ACTIVATIONS])
    patch = network.size("patch_size")
    network.get("patch_size", "square", lambda _: patch.height == patch.width)
    width = network.count("hidden_size")
    if family == "dinov2":
        network.values["intermediate_size"] = int(width * network.positive("mlp_ratio"))
    return {
        "width": width,
        "layers": network.count("num_hidden_layers"),
        "heads": network.count("num_attention_heads"),
        "mlp_width": network.count("intermediate_size"),
        "patch_size": patch.height,
        "layernorm_eps": network.positive("layer_norm_eps"),
        "activation": _ACTIVATIONS[activation],
    }


def _read_normalisation(preprocessor: _Settings) -> dict[str, Any]:
    """The encoder always divides by 255, so any other rescaling moves into its mean and standard deviation."""
    white = 255 * (preprocessor.positive("rescale_factor") if preprocessor.values["do_rescale"] else 1)
    if not preprocessor.values["do_normalize"]:
        preprocessor.values |= {"image_mean": 0, "image_std": 1}
    return {key: [value / white for value in preprocessor.per_channel(key)] for key in ("image_mean", "image_std")}


def _read_framing(preprocessor: _Settings) -> tuple[Size, Framing]:
    resample = preprocessor.get("resample", "a filter of Pillow, 0 to 5", lambda value: value in [*Image.Resampling])
    resized = preprocessor.size("size")
    if not preprocessor.values.get("do_center_crop"):
        return resized, Framing(None, Image.Resampling(resample))
    cropped = preprocessor.size("crop_size")
    return cropped, Framing(max(min(resized) / min(cropped), 1), Image.Resampling(resample))
