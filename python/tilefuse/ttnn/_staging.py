"""Making tensors, and moving them between host and device.

These calls go through the host and launch no program, even where ttnn would launch one of its own. Only a change of
dtype in `to_memory_config` runs on the device.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._enums import DataType, Layout, StorageType
from tilefuse.ttnn._memory import DRAM_MEMORY_CONFIG, MemoryConfig, Shape, TensorSpec, Tile
from tilefuse.ttnn._missing import refuse
from tilefuse.ttnn._tensor import Tensor, allocate, from_array
from tilefuse.ttnn.device import MeshDevice


def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    spec: TensorSpec | None = None,
    tile: Tile | None = None,
    pad_value: float | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    mesh_mapper: Any = None,
    cq_id: int | None = None,
    preserve_nan_values: bool = False,
    col_tilize: bool = False,
    enable_bfloat_opt: bool = False,
) -> Any:
    """From a torch tensor or a NumPy array. None gives None."""
    if tensor is None:
        return None
    if col_tilize:
        refuse("from_torch with col_tilize")
    if spec is not None:
        if any(value is not None for value in (dtype, layout, memory_config, tile)):
            raise InvalidInput("from_torch: `spec` takes the place of dtype, layout, memory_config and tile")
        if spec.shape != tuple(tensor.shape):
            raise InvalidInput(f"from_torch: the spec has {spec.shape} and the tensor {list(tensor.shape)}")
        dtype, layout, memory_config, tile = spec.dtype, spec.layout, spec.memory_config, spec.tile
    return from_array(tensor, dtype, device, layout, memory_config, tile, pad_value=pad_value)


def as_tensor(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = Layout.ROW_MAJOR,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    cache_file_name: Any = None,
    preprocess: Callable[[Any], Any] | None = None,
    mesh_mapper: Any = None,
) -> Tensor:
    """`from_torch`. No cache file is read or written."""
    if device is not None and memory_config is None:
        raise InvalidInput("as_tensor: a tensor for a device needs a memory_config")
    return from_array(preprocess(tensor) if preprocess else tensor, dtype, device, layout, memory_config)


def to_torch(
    tensor: Tensor,
    dtype: Any = None,
    *,
    torch_rank: int | None = None,
    mesh_composer: Any = None,
    device: MeshDevice | None = None,
    cq_id: int | None = None,
) -> Any:
    """A torch tensor, or a NumPy array where torch is not installed."""
    values = tensor.to_torch()
    if torch_rank is not None and torch_rank < tensor.shape.rank:
        values = values.reshape(tuple(tensor.shape.to_rank(torch_rank)))
    if dtype is None:
        return values
    return values.astype(dtype) if isinstance(values, np.ndarray) else values.to(dtype)


def from_buffer(
    buffer: Sequence[float],
    shape: Iterable[int],
    dtype: DataType,
    device: MeshDevice,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return from_array(np.reshape(buffer, tuple(shape)), dtype, device, layout, memory_config)


def to_device(
    tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None, *, queue_id: Any = None
) -> Tensor:
    return tensor.to(device, memory_config)


def from_device(tensor: Tensor, blocking: bool = True, *, queue_id: Any = None) -> Tensor:
    return tensor.cpu()


def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: Any = None) -> None:
    device_tensor.copy_from(host_tensor)


def to_layout(
    tensor: Tensor,
    layout: Layout,
    dtype: DataType | None = None,
    memory_config: MemoryConfig | None = None,
    sub_core_grids: Any = None,
    pad_value: float = 0.0,
) -> Tensor:
    if layout == tensor.layout:
        return tensor
    if tensor.device() is None:  # on the host ttnn ignores both
        dtype = memory_config = None
    memory_config = memory_config or tensor.memory_config()
    dtype = dtype or tensor.dtype
    return from_array(tensor.to_numpy(), dtype, tensor.device(), layout, memory_config, pad_value=pad_value)


def to_memory_config(tensor: Tensor, memory_config: MemoryConfig, dtype: DataType | None = None) -> Tensor:
    device = tensor.device()
    if device is None:
        raise InvalidInput("to_memory_config: the tensor is on the host; move it with ttnn.to_device")
    if dtype is not None and dtype != tensor.dtype:
        from tilefuse.ttnn._stock.views import with_dtype  # which imports this module

        return with_dtype(tensor, dtype, memory_config)
    return tensor if memory_config == tensor.memory_config() else tensor.cpu().to(device, memory_config)


def deallocate(tensor: Tensor, force: bool = True) -> None:
    tensor.deallocate(force)


def allocate_tensor_on_device(*arguments: Any, **keywords: Any) -> Tensor:
    """`(tensor_spec, mesh_device)` or `(shape, dtype, layout, mesh_device, memory_config=None)`."""

    def by_spec(tensor_spec: TensorSpec, mesh_device: MeshDevice) -> Tensor:
        return allocate(
            tensor_spec.shape,
            tensor_spec.dtype,
            tensor_spec.layout,
            mesh_device,
            tensor_spec.memory_config,
            tensor_spec.tile,
        )

    def by_shape(
        shape: Shape,
        dtype: DataType,
        layout: Layout,
        mesh_device: MeshDevice,
        memory_config: MemoryConfig | None = None,
    ) -> Tensor:
        return allocate(shape, dtype, layout, mesh_device, memory_config)

    has_spec = isinstance(arguments[0], TensorSpec) if arguments else "tensor_spec" in keywords
    return by_spec(*arguments, **keywords) if has_spec else by_shape(*arguments, **keywords)


def empty(
    shape: Iterable[int],
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.ROW_MAJOR,
    device: Any = None,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
) -> Tensor:
    return allocate(shape, dtype, layout, device, memory_config)


def empty_like(
    tensor: Tensor,
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return empty(tensor.shape, *_like(tensor, dtype, layout, device, memory_config))


def full(
    shape: Iterable[int],
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    values = np.broadcast_to(float(fill_value), tuple(Shape(shape)))
    return from_array(values, dtype or DataType.BFLOAT16, device, layout, memory_config)


def zeros(
    shape: Iterable[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return full(shape, 0, dtype, layout, device, memory_config)


def ones(
    shape: Iterable[int],
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return full(shape, 1, dtype, layout, device, memory_config)


def zeros_like(
    tensor: Tensor,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    return zeros(tensor.shape, *_like(tensor, dtype, layout, device, memory_config))


def _like(
    tensor: Tensor,
    dtype: DataType | None,
    layout: Layout | None,
    device: MeshDevice | None,
    memory_config: MemoryConfig | None,
) -> tuple[DataType, Layout, MeshDevice | None, MemoryConfig]:
    return (
        dtype or tensor.dtype,
        layout or tensor.layout,
        device or tensor.device(),
        memory_config or tensor.memory_config(),
    )


def get_memory_config(tensor: Tensor, /) -> MemoryConfig | None:
    return tensor.memory_config() if is_tensor_storage_on_device(tensor) else None


def is_sharded(tensor: Tensor) -> bool:
    return tensor.is_sharded()


def is_tensor_storage_on_device(tensor: Tensor) -> bool:
    return tensor.storage_type() == StorageType.DEVICE
