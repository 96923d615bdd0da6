"""ttnn's enums, with its values, and what they are in the C++ API."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import Any, TypeVar

from tilefuse import _core
from tilefuse.ttnn._missing import refuse


class _Enum(Enum):
    def __repr__(self) -> str:
        return str(self)


class DataType(_Enum):
    BFLOAT16 = 0
    FLOAT32 = 1
    UINT32 = 2
    BFLOAT8_B = 3
    BFLOAT4_B = 4
    UINT8 = 5
    UINT16 = 6
    INT32 = 7
    FP8_E4M3 = 8
    INT8 = 9
    INVALID = 10


class Layout(_Enum):
    ROW_MAJOR = 0
    TILE = 1
    INVALID = 2


class BufferType(_Enum):
    DRAM = 0
    L1 = 1
    L1_SMALL = 3
    TRACE = 4


class TensorMemoryLayout(_Enum):
    INTERLEAVED = 0
    HEIGHT_SHARDED = 2
    WIDTH_SHARDED = 3
    BLOCK_SHARDED = 4
    ND_SHARDED = 5


class ShardOrientation(_Enum):
    ROW_MAJOR = 0
    COL_MAJOR = 1


class ShardStrategy(_Enum):
    HEIGHT = 1
    WIDTH = 2
    BLOCK = 3


class StorageType(_Enum):
    HOST = 0
    DEVICE = 1


class MathFidelity(_Enum):
    LoFi = 0
    HiFi2 = 2
    HiFi3 = 3
    HiFi4 = 4
    Invalid = 255


class UnpackToDestMode(_Enum):
    UnpackToDestFp32 = 0
    Default = 1


class DataMovementProcessor(_Enum):
    RISCV_0 = 0
    RISCV_1 = 1
    RISCV_2 = 2
    RISCV_3 = 3
    RISCV_4 = 4
    RISCV_5 = 5
    RISCV_6 = 6
    RISCV_7 = 7


class NOC(_Enum):
    RISCV_0_default = 0
    RISCV_1_default = 1
    NOC_0 = RISCV_0_default
    NOC_1 = RISCV_1_default


class NOC_MODE(_Enum):
    DM_DEDICATED_NOC = 0
    DM_DYNAMIC_NOC = 1


class CoreType(_Enum):
    ARC = 0
    DRAM = 1
    ACTIVE_ETH = 2
    IDLE_ETH = 3
    PCIE = 4
    TENSIX = 5
    ROUTER_ONLY = 6
    SECURITY = 7
    L2CPU = 8
    DISPATCH = 9
    HARVESTED = 10
    ETH = 11
    WORKER = 12
    COUNT = 13
    UNSPECIFIED = 14


class Arch(_Enum):
    WORMHOLE_B0 = 2
    BLACKHOLE = 3
    QUASAR = 4


class DispatchCoreType(_Enum):
    WORKER = 0
    ETH = 1


class DispatchCoreAxis(_Enum):
    ROW = 0
    COL = 1


class FabricConfig(_Enum):
    """No fabric is emulated, but a suite names these in the decorators of the tests that are then skipped."""

    DISABLED = 0
    FABRIC_1D_NEIGHBOR_EXCHANGE = 1
    FABRIC_1D = 2
    FABRIC_1D_RING = 3
    FABRIC_2D = 4
    FABRIC_2D_TORUS_X = 5
    FABRIC_2D_TORUS_Y = 6
    FABRIC_2D_TORUS_XY = 7
    CUSTOM = 8


FORMATS = {
    DataType.BFLOAT16: _core.DataFormat.Float16_b,
    DataType.FLOAT32: _core.DataFormat.Float32,
    DataType.UINT32: _core.DataFormat.UInt32,
    DataType.BFLOAT8_B: _core.DataFormat.Bfp8_b,
    DataType.BFLOAT4_B: _core.DataFormat.Bfp4_b,
    DataType.UINT8: _core.DataFormat.UInt8,
    DataType.UINT16: _core.DataFormat.UInt16,
    DataType.INT32: _core.DataFormat.Int32,
}
LAYOUTS = {Layout.ROW_MAJOR: _core.Layout.RowMajor, Layout.TILE: _core.Layout.Tile}
BUFFER_TYPES = {BufferType.DRAM: _core.BufferType.Dram, BufferType.L1: _core.BufferType.L1}
MEMORY_LAYOUTS = {
    TensorMemoryLayout.INTERLEAVED: _core.MemoryLayout.Interleaved,
    TensorMemoryLayout.HEIGHT_SHARDED: _core.MemoryLayout.HeightSharded,
    TensorMemoryLayout.WIDTH_SHARDED: _core.MemoryLayout.WidthSharded,
    TensorMemoryLayout.BLOCK_SHARDED: _core.MemoryLayout.BlockSharded,
}
ORIENTATIONS = {
    ShardOrientation.ROW_MAJOR: _core.ShardOrientation.RowMajor,
    ShardOrientation.COL_MAJOR: _core.ShardOrientation.ColumnMajor,
}
FIDELITIES = {MathFidelity[fidelity.name]: fidelity for fidelity in _core.MathFidelity}
UNPACK_MODES = {UnpackToDestMode[mode.name]: mode for mode in _core.UnpackToDestMode}
PROCESSORS = {
    DataMovementProcessor.RISCV_0: _core.DataMovementProcessor.Riscv0,
    DataMovementProcessor.RISCV_1: _core.DataMovementProcessor.Riscv1,
}
NOC_MODES = {NOC_MODE.DM_DEDICATED_NOC: _core.NocMode.Dedicated, NOC_MODE.DM_DYNAMIC_NOC: _core.NocMode.Dynamic}

_Ours = TypeVar("_Ours", bound=Enum)
_Core = TypeVar("_Core")


def to_core(table: Mapping[_Ours, _Core], member: Any) -> _Core:
    """The C++ value for a member of an enum of either ttnn."""
    enum = type(next(iter(table)))
    if type(member).__name__ != enum.__name__:
        raise TypeError(f"expected a ttnn.{enum.__name__}, not {member!r}")
    ours = enum[member.name]
    return table[ours] if ours in table else refuse(f"ttnn.{ours}")


def from_core(table: Mapping[_Ours, _Core], value: _Core) -> _Ours:
    return next(ours for ours, core in table.items() if core == value)


def core_fidelity(fidelity: Any) -> _core.MathFidelity:
    return to_core(FIDELITIES, fidelity)


def core_format(dtype: Any) -> _core.DataFormat:
    return to_core(FORMATS, dtype)
