"""A DINOv2 or ViT checkpoint in the layout of transformers: its network, its preprocessor and its weights."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.vision.model_files import ModelFiles
from tilefuse.vision.photo import Framing, Size
from tilefuse.vision.preprocessor import Preprocessor
from tilefuse.vision.settings import Settings
from tilefuse.vision.weights import Weights

# What transformers assumes for a setting that a checkpoint leaves out, by model_type.
_NETWORK = {"hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "hidden_act": "gelu"}
_NETWORK_DEFAULTS: dict[str, dict[str, Any]] = {
    "dinov2": {**_NETWORK, "patch_size": 14, "layer_norm_eps": 1e-6, "mlp_ratio": 4},
    "vit": {**_NETWORK, "patch_size": 16, "layer_norm_eps": 1e-12, "intermediate_size": 3072, "image_size": 224},
}
_ACTIVATIONS = {
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "relu": "relu",
    "silu": "silu",
    "swish": "silu",
}


class Checkpoint:
    """Settings are read and checked at once; the weights are fetched when they are first used."""

    def __init__(self, name: str) -> None:
        self._files = ModelFiles(name)
        network = Settings(self._files.require("config.json"))
        family = network.values.get("model_type")
        if not isinstance(family, str) or family not in _NETWORK_DEFAULTS:
            known = " and ".join(_NETWORK_DEFAULTS)
            raise InvalidInput(f"the model {name} has the unknown architecture {family!r}; tilefuse runs {known}")
        network.fill_in(_NETWORK_DEFAULTS[family])
        self._encoder_settings = _read_network(network, family)

        settings = Settings(self._files.find("preprocessor_config.json"))
        if settings.path is None:
            settings = Settings(self._files.find("processor_config.json"), "image_processor")
        self.preprocessor = Preprocessor(settings, family, network.values.get("image_size"))
        self._encoder_settings |= self.preprocessor.normalisation

    @property
    def size(self) -> Size:
        """What the preprocessor makes of a square photo of the usual size."""
        return self.preprocessor.size_for(Size(224, 224))

    @property
    def framing(self) -> Framing:
        return self.preprocessor.framing()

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


def _read_network(network: Settings, family: str) -> dict[str, Any]:
    network.get("num_channels", "3", lambda value: value in (None, 3))
    network.get("use_swiglu_ffn", "false, as tilefuse has no SwiGLU layer", lambda value: not value)
    activation = network.get("hidden_act", f"one of {', '.join(_ACTIVATIONS)}", lambda value: value in [*_ACTIVATIONS])
    patch = network.size("patch_size")
    network.get("patch_size", "square", lambda _: patch.height == patch.width)
    width = network.count("hidden_size")
    if family == "dinov2":
        network.values["intermediate_size"] = int(width * network.positive("mlp_ratio"))
    else:
        down, across = (side // patch.height for side in network.size("image_size"))
        network.get("image_size", "square, as tilefuse takes the position embeddings to be", lambda _: down == across)
    return {
        "width": width,
        "layers": network.count("num_hidden_layers"),
        "heads": network.count("num_attention_heads"),
        "mlp_width": network.count("intermediate_size"),
        "patch_size": patch.height,
        "layernorm_eps": network.positive("layer_norm_eps"),
        "activation": _ACTIVATIONS[activation],
    }
