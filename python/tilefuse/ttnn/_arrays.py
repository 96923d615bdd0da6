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


def _type_name(values: Any) -> str:
    return str(values.dtype).removeprefix("torch.")


def default_dtype(values: Any) -> DataType:
    name = _type_name(values)
    if name not in _DEFAULT_DTYPES:
        raise InvalidInput(f"ttnn has no dtype for elements of type {name}")
    return _DEFAULT_DTYPES[name]


def host_values(values: Any, dtype: DataType, tiled: bool, pad_value: float) -> tuple[NDArray[Any], float]:
    """The values and the padding, in the element type that the C++ API takes for `dtype`."""
    array, padding = as_numpy(values), np.asarray([pad_value])
    if np.iscomplexobj(array) or array.dtype.kind in "OSU":
        raise InvalidInput(f"a tensor holds real numbers, not elements of type {array.dtype}")
    if dtype in _INTEGER_TYPES:
        saturates = array.dtype == np.float32 and dtype in (DataType.UINT8, DataType.UINT16)
        array, padding = _whole_numbers(array, dtype), _whole_numbers(padding, dtype)
        if saturates:
            # C++ leaves this cast undefined. The wheel's saturates whole vectors of elements, and wraps the last few.
            lanes = 4 if dtype == DataType.UINT16 and _type_name(values) == "float32" else 8
            for part in (array.reshape(-1)[: array.size - (0 if tiled else array.size % lanes)], padding):
                part.clip(0, np.iinfo(_INTEGER_TYPES[dtype]).max, out=part)
    host_type = _INTEGER_TYPES.get(dtype, np.float32)
    return array.astype(host_type, order="C", copy=False), padding.astype(host_type).item()


def _whole_numbers(array: NDArray[Any], dtype: DataType) -> NDArray[Any]:
    """Floats are cut towards zero. As on x86, NaN and those that 32 bits cannot hold become the lowest int32."""
    if array.dtype.kind != "f":
        return array
    wide, end = array.astype(np.float64), 2**32 if dtype == DataType.UINT32 else 2**31
    return np.where((wide >= -(2**31)) & (wide < end), wide, -(2**31)).astype(np.int64, order="C")


def as_torch(array: NDArray[Any], dtype: DataType) -> Any:
    """The array itself where torch is not installed."""
    try:
        torch = importlib.import_module("torch")
    except ModuleNotFoundError:
        return array
    tensor = torch.from_numpy(array)
    return tensor.bfloat16() if dtype == DataType.BFLOAT16 else tensor
