"""Formats, cores and tensor specs, between tilefuse's types and ttnn's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import ttnn

from tilefuse import _core
from tilefuse.errors import InvalidInput

_Ours = TypeVar("_Ours")

DTYPES = {
    _core.DataFormat.Float32: ttnn.float32,
    _core.DataFormat.Float16_b: ttnn.bfloat16,
    _core.DataFormat.Bfp8_b: ttnn.bfloat8_b,
    _core.DataFormat.Bfp4_b: ttnn.bfloat4_b,
    _core.DataFormat.Int32: ttnn.int32,
    _core.DataFormat.UInt32: ttnn.uint32,
    _core.DataFormat.UInt16: ttnn.uint16,
    _core.DataFormat.UInt8: ttnn.uint8,
}
LAYOUTS = {_core.Layout.RowMajor: ttnn.ROW_MAJOR_LAYOUT, _core.Layout.Tile: ttnn.TILE_LAYOUT}
_BUFFER_TYPES = {_core.BufferType.Dram: ttnn.BufferType.DRAM, _core.BufferType.L1: ttnn.BufferType.L1}
_MEMORY_LAYOUTS = {
    _core.MemoryLayout.Interleaved: ttnn.TensorMemoryLayout.INTERLEAVED,
    _core.MemoryLayout.HeightSharded: ttnn.TensorMemoryLayout.HEIGHT_SHARDED,
    _core.MemoryLayout.WidthSharded: ttnn.TensorMemoryLayout.WIDTH_SHARDED,
    _core.MemoryLayout.BlockSharded: ttnn.TensorMemoryLayout.BLOCK_SHARDED,
}
_ORIENTATIONS = {
    _core.ShardOrientation.RowMajor: ttnn.ShardOrientation.ROW_MAJOR,
    _core.ShardOrientation.ColumnMajor: ttnn.ShardOrientation.COL_MAJOR,
}


def ttnn_core(core: _core.CoreCoord) -> ttnn.CoreCoord:
    return ttnn.CoreCoord(core.x, core.y)


def ttnn_cores(ranges: Sequence[_core.CoreRange]) -> ttnn.CoreRangeSet:
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn_core(cores.start), ttnn_core(cores.end)) for cores in ranges])


def ttnn_memory_config(memory: _core.MemoryConfig) -> ttnn.MemoryConfig:
    placement = [_MEMORY_LAYOUTS[memory.memory_layout], _BUFFER_TYPES[memory.buffer_type]]
    if (shard := memory.shard) is not None:
        placement.append(ttnn.ShardSpec(ttnn_cores(shard.grid), shard.shape, _ORIENTATIONS[shard.orientation]))
    return ttnn.MemoryConfig(*placement)


def cores_of(ranges: ttnn.CoreRangeSet) -> list[_core.CoreRange]:
    return [
        _core.CoreRange(_core.CoreCoord(cores.start.x, cores.start.y), _core.CoreCoord(cores.end.x, cores.end.y))
        for cores in ranges.ranges()
    ]


def memory_config_of(memory: ttnn.MemoryConfig) -> _core.MemoryConfig:
    shard = memory.shard_spec
    if shard is not None:
        shard = _core.ShardSpec(cores_of(shard.grid), shard.shape, _ours(_ORIENTATIONS, shard.orientation))
    return _core.MemoryConfig(
        _ours(_BUFFER_TYPES, memory.buffer_type), _ours(_MEMORY_LAYOUTS, memory.memory_layout), shard
    )


def spec_of(tensor: ttnn.Tensor) -> _core.TensorSpec:
    """Raises InvalidInput for a tensor whose pages are not laid out as our kernels take them."""
    spec = _core.TensorSpec(
        list(tensor.shape),
        _ours(DTYPES, tensor.dtype),
        _ours(LAYOUTS, tensor.layout),
        memory_config_of(tensor.memory_config()),
    )
    if spec.layout == _core.Layout.Tile:
        if tensor.tile != ttnn.Tile([32, 32]) or tensor.tile.transpose_of_faces:
            raise InvalidInput(f"tilefuse takes plain 32x32 tiles, got {tensor.tile}")
        if list(tensor.padded_shape)[-2:] != spec.padded_shape()[-2:] and len(spec.shape) > 1:
            raise InvalidInput(f"tilefuse takes no padding past the last tile, got {spec} as {tensor.padded_shape}")
    return spec


def _ours(table: Mapping[_Ours, Any], theirs: Any) -> _Ours:
    for ours, candidate in table.items():
        if candidate == theirs:
            return ours
    raise InvalidInput(f"tilefuse takes {', '.join(value.name for value in table.values())}, got {theirs.name}")
