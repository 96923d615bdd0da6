"""More ways to make a tensor. Like `full`, they fill it from the host and launch no program."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._enums import DataType, Layout
from tilefuse.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig, Shape
from tilefuse.ttnn._staging import _like, full
from tilefuse.ttnn._stock.table import OPERATIONS
from tilefuse.ttnn._tensor import Tensor, from_array
from tilefuse.ttnn.device import MeshDevice

#: For calls without a seed. Each gives other numbers, but a script gives the same ones each time it runs.
_UNSEEDED = np.random.default_rng(0)


def _generator(seed: int | None) -> np.random.Generator:
    return _UNSEEDED if seed is None else np.random.default_rng(seed)


def full_like(
    tensor: Tensor,
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return full(tensor.shape, fill_value, *_like(tensor, dtype, layout, device, memory_config))


def ones_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return full_like(tensor, 1, dtype, layout, device, memory_config)


def arange(
    *bounds: int,
    dtype: DataType = DataType.BFLOAT16,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    layout: Layout = Layout.ROW_MAJOR,
    **named: int,
) -> Tensor:
    """`(end)` or `(start, end, step=1)`."""

    def counted(start: int, end: int, step: int = 1) -> Any:
        if step == 0:
            raise InvalidInput("ttnn.arange: the step must not be 0")
        return np.arange(*map(operator.index, (start, end, step)))

    values = counted(0, *bounds, **named) if len(bounds) + len(named) == 1 else counted(*bounds, **named)
    return from_array(values, dtype, device, layout, memory_config)


def rand(
    shape: Iterable[int],
    device: MeshDevice,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
    mesh_mapper: Any = None,
) -> Tensor:
    """Uniform in `[low, high)`. A seed of 0 is none."""
    if not low < high:
        raise InvalidInput(f"ttnn.rand: low must be less than high, but they are {low} and {high}")
    values = np.asarray(_generator(seed or None).uniform(low, high, tuple(Shape(shape))))
    if dtype in (DataType.BFLOAT16, DataType.FLOAT32):
        # Rounding must not take a number out of the range.
        values = from_array(values, dtype).to_numpy().astype(float)
        is_inside = (low <= values) & (values < high)
        if is_inside.any():
            values = values.clip(values[is_inside].min(), values[is_inside].max())
    return from_array(values, dtype, device, layout, memory_config)


def randn(
    shape: Iterable[int],
    device: MeshDevice,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    compute_kernel_config: Any = None,
    seed: int | None = None,
) -> Tensor:
    values = np.asarray(_generator(seed).standard_normal(tuple(Shape(shape)), np.float32))
    return from_array(values, dtype, device, layout, memory_config)


OPERATIONS.update({function.__name__: function for function in (full_like, ones_like, arange, rand, randn)})
