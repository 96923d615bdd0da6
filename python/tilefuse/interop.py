"""Between the tensors, devices and configs of either ttnn (the stand-in or the real one) and those of the C++ API."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tilefuse import _core, ttnn
from tilefuse.ttnn._arrays import as_numpy
from tilefuse.ttnn._enums import core_fidelity, core_format
from tilefuse.ttnn._memory import core_memory_config

__all__ = ["backend_of", "core_fidelity", "core_format", "core_memory_config", "host_array", "unwrap", "wrap"]


def _is_real(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "ttnn"


def _real_ttnn() -> ModuleType:
    return importlib.import_module("tilefuse.backends.ttnn")


def unwrap(tensor: Any) -> _core.Tensor:
    """The same device memory, as the C++ API takes it."""
    if isinstance(tensor, ttnn.Tensor):
        return tensor.on_device()
    if not _is_real(tensor):
        raise TypeError(f"expected a ttnn tensor on a device, not {type(tensor).__name__}")
    borrowed: _core.Tensor = _real_ttnn().borrow(tensor)
    return borrowed


def wrap(tensor: _core.Tensor, like: Any) -> Any:
    """`tensor` as a tensor of the ttnn that `like`, a tensor or a device, belongs to."""
    if _is_real(like):
        return _real_ttnn().hand_over(tensor)
    return ttnn.Tensor.adopt(tensor, like if isinstance(like, ttnn.MeshDevice) else like.device())


def backend_of(device: Any) -> _core.Backend:
    if isinstance(device, ttnn.MeshDevice):
        return device.emulator
    if not _is_real(device):
        raise TypeError(f"expected a ttnn device, not {type(device).__name__}")
    backend: _core.Backend = _real_ttnn().backend_of(device)
    return backend


def host_array(values: Any, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A dense array of the values of a NumPy array, a torch tensor or a tensor of either ttnn."""
    if isinstance(values, ttnn.Tensor):
        values = values.to_numpy()
    elif _is_real(values):
        values = values.cpu().to_list()
    return np.asarray(as_numpy(values), dtype=dtype, order="C")
