"""Devices. Each one that is opened is a new emulated board of the current session."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.session import Session
from tilefuse.ttnn._enums import Arch, DispatchCoreAxis, DispatchCoreType
from tilefuse.ttnn._grid import CoreCoord, CoreGrid, Position, core_coord
from tilefuse.ttnn._memory import Shape
from tilefuse.ttnn._missing import PartlyEmulated, refuse, refuse_attribute
from tilefuse.ttnn.profiler import DeviceLog


class MeshShape(Shape):
    def __init__(self, *sizes: Any) -> None:
        super().__init__(sizes[0] if len(sizes) == 1 and isinstance(sizes[0], Sequence) else sizes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"


@dataclass
class DispatchCoreConfig:
    """Accepted and ignored: the session's board alone decides the grid."""

    type: DispatchCoreType | None = None
    axis: DispatchCoreAxis | None = None
    fabric_tensix_config: Any = None


class MeshDevice(PartlyEmulated):
    """A mesh of one chip. It runs each program as given; the checker says where ttnn's program cache would not."""

    _default: ClassVar[MeshDevice | None] = None

    def __init__(self, emulator: _core.Emulator) -> None:
        self._emulator: _core.Emulator | None = emulator
        self._board = emulator.board()
        self._caches_programs = True
        self._cache_clearings = 0
        self._log = DeviceLog(self._board, is_on=False)

    @property
    def emulator(self) -> _core.Emulator:
        """Not in ttnn."""
        if self._emulator is None:
            raise InvalidInput("the device has been closed")
        return self._emulator

    @property
    def core_grid(self) -> CoreGrid:
        return CoreGrid(x=self._board.grid.x, y=self._board.grid.y)

    @property
    def shape(self) -> MeshShape:
        return MeshShape(1, 1)

    def id(self) -> int:
        return 0

    def arch(self) -> Arch:
        return Arch.BLACKHOLE

    def get_num_devices(self) -> int:
        return 1

    def get_device_ids(self) -> list[int]:
        return [self.id()]

    def compute_with_storage_grid_size(self) -> CoreCoord:
        return CoreCoord(self._board.grid.x, self._board.grid.y)

    def dram_grid_size(self) -> CoreCoord:
        return CoreCoord(self._board.dram_banks, 1)

    def worker_core_from_logical_core(self, logical_core: Position) -> CoreCoord:
        core = core_coord(CoreCoord(logical_core))
        if not self._board.contains(core):
            problem = f"core {core} is outside the grid of {self._board.grid.x}x{self._board.grid.y}"
            raise InvalidInput("; ".join(filter(None, (problem, _core.suggest_board(core)))))
        position = self._board.noc_position(core)
        return CoreCoord(position.x, position.y)

    def logical_core_from_worker_core(self, virtual_core: Position) -> CoreCoord:
        core = self._board.core_at_noc(core_coord(CoreCoord(virtual_core)))
        if core is None:
            raise InvalidInput(f"no core of the grid is at the NoC position {virtual_core}")
        return CoreCoord(core.x, core.y)

    def enable_program_cache(self) -> None:
        self._caches_programs = True

    def clear_program_cache(self) -> None:
        self._cache_clearings += 1

    def disable_and_clear_program_cache(self) -> None:
        self._caches_programs = False
        self.clear_program_cache()

    def program_cache_key(self, program: _core.Program) -> int | None:
        """Not in ttnn. Equal for two launches if ttnn would take the second one's program from its cache."""
        if not self._caches_programs:
            return None
        own = program.custom_program_hash
        return hash((_core.ttnn_cache_key(program) if own is None else own, self._cache_clearings)) % 2**64

    def __repr__(self) -> str:
        return f"MeshDevice(emulated {self._board.name})"


Device = MeshDevice


def open_device(
    *,
    device_id: int,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    worker_l1_size: int = 0,
) -> MeshDevice:
    """The sizes of regions and queues are accepted and ignored."""
    if device_id != 0:
        raise InvalidInput(f"open_device: there is one emulated device, with id 0, not {device_id}")
    emulator, log = DeviceLog.with_emulator(Session.current())
    device = MeshDevice(emulator)
    device._log = log
    return device


def CreateDevice(
    device_id: int,
    num_command_queues: int = 1,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    dispatch_core_config: DispatchCoreConfig | None = None,
    *,
    worker_l1_size: int = 0,
) -> MeshDevice:
    return open_device(device_id=device_id)


def open_mesh_device(
    mesh_shape: MeshShape | None = None,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    offset: Any = None,
    physical_device_ids: Sequence[int] = (),
    worker_l1_size: int = 0,
) -> MeshDevice:
    if mesh_shape is not None and any(size != 1 for size in mesh_shape):
        refuse(f"A mesh of {mesh_shape}")
    return open_device(device_id=0)


def close_device(device: MeshDevice) -> None:
    if device._emulator is not None:
        device._emulator.close()
    device._emulator = None
    if MeshDevice._default is device:
        SetDefaultDevice(None)


def close_mesh_device(mesh_device: MeshDevice) -> None:
    close_device(mesh_device)


CloseDevice = close_device


@contextlib.contextmanager
def manage_device(device_id: int) -> Iterator[MeshDevice]:
    device = open_device(device_id=device_id)
    try:
        yield device
    finally:
        close_device(device)


def synchronize_device(device: MeshDevice, cq_id: Any = None, sub_device_ids: Sequence[Any] = ()) -> None:
    """There is nothing to wait for: every call has ended when it returns."""


def ReadDeviceProfiler(device: MeshDevice) -> None:
    """Hands the modelled times of the launches since the last call to `get_latest_programs_perf_data`."""
    device._log.read()


def SetDefaultDevice(device: MeshDevice | None = None) -> None:
    MeshDevice._default = device


def GetDefaultDevice() -> MeshDevice | None:
    return MeshDevice._default


def GetNumAvailableDevices() -> int:
    return 1


GetNumPCIeDevices = get_num_devices = GetNumAvailableDevices


def get_arch_name() -> str:
    return "blackhole"


def is_blackhole(device: MeshDevice | None = None) -> bool:
    return True


def is_wormhole_b0(device: MeshDevice | None = None) -> bool:
    return False


def get_dram_alignment() -> int:
    return _core.DRAM_ALIGNMENT


def get_l1_alignment() -> int:
    return _core.L1_ALIGNMENT


def get_max_worker_l1_unreserved_size() -> int:
    """The L1 of one core that its program and its buffers share."""
    return _core.L1_BYTES - Session.current().board.l1_user_base + _core.PROGRAM_BYTES


def __getattr__(name: str) -> NoReturn:
    refuse_attribute("ttnn.device", name)
