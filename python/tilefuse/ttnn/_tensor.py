"""Tensors, on the host or on a device."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.ttnn import _enums
from tilefuse.ttnn._arrays import as_torch, default_dtype, host_values
from tilefuse.ttnn._enums import DataType, Layout, StorageType, from_core
from tilefuse.ttnn._memory import (
    BLOCK_TYPES,
    DRAM_MEMORY_CONFIG,
    MemoryConfig,
    Shape,
    TensorSpec,
    Tile,
    core_spec,
    element_size,
    memory_config_from_core,
    tile_of,
)
from tilefuse.ttnn._missing import PartlyEmulated
from tilefuse.ttnn.device import MeshDevice

#: Every tensor that exists, by its identity.
_TENSORS: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


class Tensor(PartlyEmulated):
    """Made as `Tensor(array, data_type, device, layout, mem_config, tile, cq_id, pad_value)`, or from a flat list as
    `Tensor(data, shape, data_type, layout, device, memory_config, tile, pad_value)`."""

    _spec: _core.TensorSpec
    _memory_config: MemoryConfig
    _device: MeshDevice | None
    #: On the host the pages, with their padding; None once they are deallocated.
    _storage: _core.Tensor | NDArray[np.uint8] | None

    def __new__(cls, *arguments: Any, **keywords: Any) -> Tensor:
        tensor = super().__new__(cls)
        tensor._device = None
        _TENSORS[id(tensor)] = tensor
        return tensor

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        first = arguments[0] if arguments else keywords.get("data")
        if not isinstance(first, Tensor):
            first = (_from_list if isinstance(first, Sequence) else from_array)(*arguments, **keywords)
        vars(self).update(vars(first))

    @classmethod
    def adopt(cls, tensor: _core.Tensor, device: MeshDevice) -> Tensor:
        """A tensor of the C++ API, as one of the stand-in. Not in ttnn."""
        return cls._make(tensor.spec, memory_config_from_core(tensor.spec.memory), device, tensor)

    @classmethod
    def _make(
        cls,
        spec: _core.TensorSpec,
        memory_config: MemoryConfig,
        device: MeshDevice | None,
        storage: _core.Tensor | NDArray[np.uint8],
    ) -> Tensor:
        tensor = cls.__new__(cls)
        tensor._spec, tensor._memory_config, tensor._device, tensor._storage = spec, memory_config, device, storage
        return tensor

    def on_device(self) -> _core.Tensor:
        """The same memory, as the C++ API takes it. Not in ttnn."""
        if not isinstance(self._storage, _core.Tensor):
            raise InvalidInput(f"the tensor of {self.shape} is on the host; move it with ttnn.to_device")
        if self._is_orphaned():
            raise InvalidInput(f"the device of the tensor of {self.shape} has been closed")
        if not self.is_allocated():
            raise InvalidInput(f"the tensor of {self.shape} has been deallocated")
        return self._storage

    @property
    def shape(self) -> Shape:
        return Shape(self._spec.shape)

    @property
    def padded_shape(self) -> Shape:
        return Shape(self._spec.padded_shape())

    @property
    def dtype(self) -> DataType:
        return from_core(_enums.FORMATS, self._spec.format)

    @property
    def layout(self) -> Layout:
        return from_core(_enums.LAYOUTS, self._spec.layout)

    @property
    def tile(self) -> Tile:
        return tile_of(self._spec.tile_rows)

    @property
    def spec(self) -> TensorSpec:
        spec = TensorSpec(self.shape, self.dtype, self.layout, tile=self.tile)
        spec.memory_config = self._memory_config
        return spec

    def get_dtype(self) -> DataType:
        return self.dtype

    def get_layout(self) -> Layout:
        return self.layout

    def get_tile(self) -> Tile:
        return self.tile

    def memory_config(self) -> MemoryConfig:
        return self._memory_config

    def is_sharded(self) -> bool:
        return self._device is not None and self._memory_config.is_sharded()

    def storage_type(self) -> StorageType:
        return StorageType.HOST if self._device is None else StorageType.DEVICE

    def device(self) -> MeshDevice | None:
        return self._device

    def volume(self) -> int:
        return math.prod(self.padded_shape)

    def logical_volume(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return 1 if self.dtype in BLOCK_TYPES else element_size(self.dtype)

    def buffer_address(self) -> int:
        return self.on_device().address()

    def buffer_page_size(self) -> int:
        return self.on_device().spec.page_bytes()

    def buffer_aligned_page_size(self) -> int:
        return self.on_device().spec.aligned_page_bytes()

    def buffer_num_pages(self) -> int:
        return self.on_device().spec.page_count()

    def is_allocated(self) -> bool:
        if isinstance(self._storage, _core.Tensor):
            return not self._is_orphaned() and self._storage.buffer.is_allocated()
        return self._storage is not None

    def deallocate(self, force: bool = False) -> None:
        if not isinstance(self._storage, _core.Tensor):
            self._storage = None
        elif self.is_allocated():
            self._storage.buffer.deallocate()

    def cpu(self, blocking: bool = True, cq_id: Any = None) -> Tensor:
        spec = core_spec(self.shape, self.dtype, self.layout, tile=self.tile)
        return self._make(spec, self._memory_config, None, self._pages_for(spec))

    def to(self, device: MeshDevice | Layout, mem_config: MemoryConfig | None = None, cq_id: Any = None) -> Tensor:
        """To a device, or to a layout."""
        if isinstance(device, Layout):
            return self if device == self.layout else self._restaged(self.to_numpy(), device)
        if device is self._device:
            return self
        tensor = allocate(self.shape, self.dtype, self.layout, device, mem_config or self._memory_config, self.tile)
        tensor.copy_from(self)
        return tensor

    def copy_from(self, source: Tensor) -> None:
        """Overwrites this device tensor. Not in ttnn."""
        if (source.shape, source.dtype, source.layout, source.tile) != (self.shape, self.dtype, self.layout, self.tile):
            raise InvalidInput(f"a copy needs the same shape, dtype and layout, not {source._spec} and {self._spec}")
        target = self.on_device()
        target.backend().write(target, source._pages_for(target.spec))

    def reshape(self, *shape: Any) -> Tensor:
        """A view where every element stays in its page and place, and otherwise a copy."""
        sizes = np.broadcast_to(0, self._spec.shape).reshape(tuple(shape[0]) if len(shape) == 1 else shape).shape
        if self._device is not None:
            tensor = self.on_device()
            try:
                return self.adopt(tensor.reshaped(sizes), self._device)
            except InvalidInput:
                if self.layout == Layout.TILE and self.logical_volume():
                    from tilefuse.ttnn._stock.views import rearranged  # which imports this module

                    return rearranged(self, sizes)
        return self._restaged(self.to_numpy().reshape(sizes), self.layout)

    def to_numpy(self, mesh_composer: None = None) -> NDArray[Any]:
        """float32 for every floating dtype."""
        return _core.from_pages(self._spec, self._pages())

    def to_torch(self, mesh_composer: None = None) -> Any:
        return as_torch(self.to_numpy(), self.dtype)

    def to_torch_with_padded_shape(self) -> Any:
        spec = _core.TensorSpec(
            self._spec.padded_shape(), self._spec.format, self._spec.layout, self._spec.memory, self._spec.tile_rows
        )
        return as_torch(_core.from_pages(spec, self._pages()), self.dtype)

    def to_list(self) -> Any:
        return self.to_numpy().tolist()

    def item(self) -> Any:
        return self.to_numpy().item()

    def __repr__(self) -> str:
        return f"ttnn.Tensor(shape={self.shape}, dtype={self.dtype}, layout={self.layout}, {self.storage_type()})"

    def _is_orphaned(self) -> bool:
        return self._device is not None and self._device._emulator is None

    def _pages(self) -> NDArray[np.uint8]:
        if self._storage is None:
            raise InvalidInput(f"the tensor of {self.shape} has been deallocated")
        if isinstance(self._storage, np.ndarray):
            return self._storage
        tensor = self.on_device()
        pages = np.empty(self._spec.packed_bytes(), np.uint8)
        tensor.backend().read(tensor, pages)
        return pages

    def _pages_for(self, spec: _core.TensorSpec) -> NDArray[np.uint8]:
        """The pages under another memory config. Only row-major pages differ, as shards cut their rows."""
        if spec.page_bytes() == self._spec.page_bytes():
            return self._pages()
        return _core.to_pages(spec, self.to_numpy(), pad_value=0)

    def _restaged(self, values: NDArray[Any], layout: Layout) -> Tensor:
        return from_array(values, self.dtype, self._device, layout, self._memory_config, self.tile)


def tensors_on(device: MeshDevice) -> list[Tensor]:
    """Those that still have their memory."""
    alive = [reference() for reference in _TENSORS.valuerefs()]
    return [each for each in alive if each is not None and each._device is device and each.is_allocated()]


def allocate(
    shape: Iterable[int],
    dtype: DataType,
    layout: Layout,
    device: MeshDevice,
    memory_config: MemoryConfig | None,
    tile: Tile | None = None,
) -> Tensor:
    if not isinstance(device, MeshDevice):
        raise TypeError(f"expected a ttnn device, not {type(device).__name__}")
    return Tensor.adopt(device.emulator.allocate(core_spec(shape, dtype, layout, memory_config, tile)), device)


def from_array(
    tensor: Any,
    data_type: DataType | None = None,
    device: MeshDevice | None = None,
    layout: Layout | None = None,
    mem_config: MemoryConfig | None = None,
    tile: Tile | None = None,
    cq_id: Any = None,
    pad_value: float | None = None,
) -> Tensor:
    """From a torch tensor or a NumPy array. As in ttnn, the padding holds zeros unless `pad_value` is given."""
    if not hasattr(tensor, "dtype") or isinstance(tensor, Tensor):
        raise TypeError(f"expected a torch tensor or a NumPy array, not {type(tensor).__name__}")
    dtype = data_type or default_dtype(tensor)
    spec = core_spec(
        tensor.shape, dtype, layout or (Layout.TILE if dtype in BLOCK_TYPES else Layout.ROW_MAJOR), tile=tile
    )
    spec.validate(_core.default_board())
    pages = _core.to_pages(spec, *host_values(tensor, dtype, spec.layout == _core.Layout.Tile, pad_value or 0))
    on_host = Tensor._make(spec, mem_config or DRAM_MEMORY_CONFIG, None, pages)
    return on_host if device is None else on_host.to(device)


def _from_list(
    data: Sequence[float],
    shape: Iterable[int],
    data_type: DataType,
    layout: Layout,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    tile: Tile | None = None,
    pad_value: float = 0.0,
) -> Tensor:
    values = np.reshape(data, tuple(shape))
    values = values.astype(np.float32) if values.dtype.kind == "f" else values
    return from_array(values, data_type, device, layout, memory_config, tile, pad_value=pad_value)
