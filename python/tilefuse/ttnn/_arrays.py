"""Between NumPy arrays, torch tensors and ttnn's dtypes. torch is imported only to make one of its tensors."""

from __future__ import annotations

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._enums import DataType

_INTEGER_TYPES: dict[DataType, type[np.integer[Any]]] = {
    DataType.UINT8: np.uint8,
    DataType.UINT16: np.uint16,
    DataType.UINT32: np.uint32,
    DataType.INT32: np.int32,
}

# What ttnn stores when no dtype is given.
_DEFAULT_DTYPES = {
    "bfloat16": DataType.BFLOAT16,
    "float16": DataType.BFLOAT16,
    "float32": DataType.FLOAT32,
    "float64": DataType.FLOAT32,
    "bool": DataType.UINT8,
    "int8": DataType.INT8,
    "uint8": DataType.UINT8,
    "int16": DataType.UINT16,
    "uint16": DataType.UINT16,
    "int32": DataType.INT32,
    "uint32": DataType.UINT32,
    "int64": DataType.UINT32,
}


def as_numpy(values: Any) -> NDArray[Any]:
    """bf16, which NumPy lacks, becomes float32."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(values, torch.Tensor):
        values = (values.float() if values.dtype == torch.bfloat16 else values).numpy(force=True)
    return np.asarray(values)


def default_dtype(values: Any) -> DataType:
    name = str(values.dtype).removeprefix("torch.")
    if name not in _DEFAULT_DTYPES:
        raise InvalidInput(f"ttnn has no dtype for elements of type {name}")
    return _DEFAULT_DTYPES[name]


def host_values(values: Any, dtype: DataType) -> NDArray[Any]:
    """The values in the element type that the C++ API takes for `dtype`. Integers wrap, as in a C++ cast."""
    array = as_numpy(values)
    if np.iscomplexobj(array) or array.dtype.kind in "OSU":
        raise InvalidInput(f"a tensor holds real numbers, not elements of type {array.dtype}")
    if dtype in _INTEGER_TYPES and array.dtype.kind == "f":
        array = array.astype(np.int64)
    return array.astype(_INTEGER_TYPES.get(dtype, np.float32), order="C", copy=False)


def as_torch(array: NDArray[Any], dtype: DataType) -> Any:
    """The array itself where torch is not installed."""
    try:
        torch = importlib.import_module("torch")
    except ModuleNotFoundError:
        return array
    tensor = torch.from_numpy(array)
    return tensor.bfloat16() if dtype == DataType.BFLOAT16 else tensor
