"""A checkpoint's tensors, read one at a time from safetensors."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 that safetensors asks it for)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from tilefuse.errors import InvalidInput
from tilefuse.vision.model_files import ModelFiles, read_json

_WHOLE = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_FLOAT_TYPES = ("F64", "F32", "F16", "BF16")
# Every encoder has this tensor, so what stands before its name is the prefix that a classifier's checkpoint adds.
_CLASS_TOKEN = "embeddings.cls_token"


class Weights:
    """The encoder's tensors, by their names in a checkpoint of the bare encoder."""

    def __init__(self, files: ModelFiles) -> None:
        paths = {name: path for path in _shards(files) for name in _open(path).keys()}  # noqa: SIM118
        prefixes = [name.removesuffix(_CLASS_TOKEN) for name in paths if name.endswith(_CLASS_TOKEN)]
        if len(prefixes) != 1:
            raise InvalidInput(f"the model {files.name} must have one tensor {_CLASS_TOKEN}, and has {len(prefixes)}")
        self._prefix = prefixes[0]
        self._paths = {name: path for name, path in paths.items() if name.startswith(self._prefix)}

    def __len__(self) -> int:
        return len(self._paths)

    def read(self, name: str) -> NDArray[np.float32] | None:
        """None if the checkpoint has no such tensor."""
        name = self._prefix + name
        if name not in self._paths:
            return None
        # Opened anew each time, so that the pages of the file that have been read do not stay in memory.
        file = _open(self._paths[name])
        dtype = file.get_slice(name).get_dtype()
        if dtype not in _FLOAT_TYPES:
            raise InvalidInput(f"the tensor {name} is of type {dtype}; tilefuse reads {', '.join(_FLOAT_TYPES)}")
        return np.asarray(file.get_tensor(name), np.float32)


def _shards(files: ModelFiles) -> list[Path]:
    if whole := files.find(_WHOLE):
        return [whole]
    index = files.find(_INDEX)
    if index is None:
        raise InvalidInput(f"the model {files.name} has no {_WHOLE} or {_INDEX}: tilefuse reads safetensors only")
    file_of = read_json(index).get("weight_map")
    if not isinstance(file_of, dict) or not all(isinstance(n, str) and Path(n).name == n for n in file_of.values()):
        raise InvalidInput(f"cannot read {index}: its weight_map must name a file of the same folder for each tensor")
    return [files.require(name) for name in sorted(set(file_of.values()))]


def _open(path: Path) -> Any:
    try:
        return safe_open(path, framework="numpy")
    except (SafetensorError, OSError) as error:
        raise InvalidInput(f"cannot read the checkpoint {path}, which is truncated or damaged: {error}") from error
