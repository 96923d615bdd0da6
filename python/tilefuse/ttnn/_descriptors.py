"""The descriptors of a program. As in ttnn, each one copies what it is made from."""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.ttnn._arguments import RuntimeArgs, copy_runtime_args, word, words
from tilefuse.ttnn._enums import (
    NOC,
    NOC_MODE,
    BufferType,
    CoreType,
    DataMovementProcessor,
    DataType,
    MathFidelity,
    UnpackToDestMode,
    core_format,
)
from tilefuse.ttnn._grid import CoreRangeSet
from tilefuse.ttnn._lists import CopiedList
from tilefuse.ttnn._memory import TILE_SIZE, Tile
from tilefuse.ttnn._missing import PartlyEmulated, refuse
from tilefuse.ttnn._tensor import Tensor

_NO_CORES = CoreRangeSet([])
#: The lists of arguments and of unpack modes are not among them: ttnn lets those be changed in place.
_COPIED_LISTS = {
    "kernels",
    "semaphores",
    "cbs",
    "format_descriptors",
    "defines",
    "named_compile_time_args",
    "compiler_include_paths",
}


class _Descriptor(PartlyEmulated):
    """Setting a field that is not emulated fails, where it would otherwise be ignored."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(type(self)).get("__dataclass_fields__", ()):
            refuse(f"ttnn.{type(self).__name__}.{name}")
        super().__setattr__(
            name, CopiedList(f"{type(self).__name__}.{name}", value) if name in _COPIED_LISTS else value
        )


@dataclass
class ReaderConfigDescriptor(_Descriptor):
    """RISCV_1 on NoC 0."""


@dataclass
class WriterConfigDescriptor(_Descriptor):
    """RISCV_0 on NoC 1."""


@dataclass
class DataMovementConfigDescriptor(_Descriptor):
    processor: DataMovementProcessor = DataMovementProcessor.RISCV_0
    noc: NOC = NOC.RISCV_0_default
    noc_mode: NOC_MODE = NOC_MODE.DM_DEDICATED_NOC


@dataclass
class ComputeConfigDescriptor(_Descriptor):
    math_fidelity: MathFidelity = MathFidelity.HiFi4
    math_approx_mode: bool = False
    fp32_dest_acc_en: bool = False
    dst_full_sync_en: bool = False
    bfp8_pack_precise: bool = False
    unpack_to_dest_mode: list[UnpackToDestMode] = field(default_factory=list, init=False)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, list(value) if name == "unpack_to_dest_mode" else value)


KernelConfig = ReaderConfigDescriptor | WriterConfigDescriptor | DataMovementConfigDescriptor | ComputeConfigDescriptor


class SourceType(Enum):
    FILE_PATH = 0
    SOURCE_CODE = 1


@dataclass
class KernelDescriptor(_Descriptor):
    kernel_source: str = ""
    source_type: SourceType = SourceType.FILE_PATH
    core_ranges: CoreRangeSet = _NO_CORES
    compile_time_args: list[int] = field(default_factory=list)
    named_compile_time_args: list[tuple[str, int]] = field(default_factory=list)
    defines: list[tuple[str, str]] = field(default_factory=list)
    runtime_args: RuntimeArgs = field(default_factory=RuntimeArgs)
    common_runtime_args: list[int] = field(default_factory=list)
    opt_level: Any = None
    config: KernelConfig = field(default_factory=ReaderConfigDescriptor)
    compiler_include_paths: list[str] = field(default_factory=list)

    def __setattr__(self, name: str, value: Any) -> None:
        match name:
            case "kernel_source":
                value = os.fsdecode(value)
            case "compile_time_args" | "common_runtime_args":
                value = words(value, name)
            case "named_compile_time_args":
                value = [(key, word(number, name)) for key, number in _named(value, name)]
            case "defines":
                value = _named(value, name)
                if not all(isinstance(text, str) for _, text in value):
                    raise TypeError(f"the value of each define is a string, unlike in {value}")
            case "runtime_args":
                value = copy_runtime_args(value)
            case "config":
                value = copy.deepcopy(value)
            case "compiler_include_paths":
                value = list(map(os.fsdecode, value))
        super().__setattr__(name, value)

    def clear_runtime_args(self) -> None:
        self.runtime_args.clear()

    def extend_runtime_args_uniform(self, values: Iterable[int]) -> None:
        extra = words(values, "runtime_args")
        for _, arguments in self.runtime_args:
            arguments.extend(extra)


KernelDescriptor.SourceType = SourceType  # type: ignore[attr-defined]


def _named(pairs: Iterable[Any], what: str) -> list[tuple[str, Any]]:
    pairs = list(pairs)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs):
        raise TypeError(f"{what} takes a list of (name, value) pairs, not {pairs}")
    return [(name, value) for name, value in pairs]


@dataclass
class TileDescriptor(_Descriptor):
    """Made from its sizes, from a Tile, or from another descriptor."""

    height: int
    width: int
    transpose: bool

    def __init__(
        self,
        height: int | Tile | TileDescriptor = TILE_SIZE,
        width: int = TILE_SIZE,
        transpose: bool = False,
        *,
        tile: Tile | None = None,
    ) -> None:
        source = tile or height
        if isinstance(source, Tile):
            self.height, self.width = source.tile_shape
            self.transpose = source.transpose_of_faces
        elif isinstance(source, TileDescriptor):
            self.height, self.width, self.transpose = source.height, source.width, source.transpose
        else:
            self.height, self.width, self.transpose = source, width, transpose


@dataclass
class CBFormatDescriptor(_Descriptor):
    buffer_index: int = 0
    data_format: DataType = DataType.FLOAT32
    page_size: int = 0
    tile: TileDescriptor | None = None

    @property
    def data_format_as_uint8(self) -> int:
        return int(core_format(self.data_format).value)


@dataclass
class CBDescriptor(_Descriptor):
    total_size: int = 0
    core_ranges: CoreRangeSet = _NO_CORES
    format_descriptors: list[CBFormatDescriptor] = field(default_factory=list)
    address_offset: int = field(default=0, init=False)
    #: The tensor that the buffer lies over, if any.
    tensor: Tensor | None = field(default=None, init=False, metadata={"doc": "Not in ttnn."})

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, list(map(copy.copy, value)) if name == "format_descriptors" else value)

    def has_buffer(self) -> bool:
        return self.tensor is not None

    def buffer_address(self) -> int | None:
        return None if self.tensor is None else self.tensor.buffer_address()

    def set_buffer_from_cb(self, other: CBDescriptor) -> None:
        self.tensor = other.tensor


def cb_descriptor_from_sharded_tensor(
    cb_index: int,
    tensor: Tensor,
    address_offset: int = 0,
    total_size: int = 0,
    core_ranges: CoreRangeSet | None = None,
) -> CBDescriptor:
    """A circular buffer over each core's shard: all of it, unless `total_size` is given."""
    on_device, config = tensor.on_device(), tensor.memory_config()
    if config.shard_spec is None or config.buffer_type != BufferType.L1:
        raise InvalidInput(f"cb_descriptor_from_sharded_tensor needs a tensor sharded in L1, not {on_device.spec}")
    descriptor = CBDescriptor(
        total_size or _core.PageMap(on_device.spec, on_device.backend().board()).bank_bytes(),
        core_ranges or config.shard_spec.grid,
        [CBFormatDescriptor(cb_index, tensor.dtype, tensor.buffer_aligned_page_size(), TileDescriptor(tensor.tile))],
    )
    descriptor.tensor, descriptor.address_offset = tensor, address_offset
    return descriptor


def get_cb_address(descriptor: CBDescriptor) -> int:
    return (descriptor.buffer_address() or 0) + descriptor.address_offset


@dataclass
class SemaphoreDescriptor(_Descriptor):
    id: int = 0
    core_type: CoreType = CoreType.WORKER
    core_ranges: CoreRangeSet = _NO_CORES
    initial_value: int = 0


@dataclass
class ProgramDescriptor(_Descriptor):
    kernels: list[KernelDescriptor] = field(default_factory=list)
    semaphores: list[SemaphoreDescriptor] = field(default_factory=list)
    cbs: list[CBDescriptor] = field(default_factory=list)
    custom_program_hash: int | None = field(default=None, init=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "kernels":
            value = list(map(dataclasses.replace, value))
        elif name in ("semaphores", "cbs"):
            value = list(map(copy.copy, value))
        super().__setattr__(name, value)
