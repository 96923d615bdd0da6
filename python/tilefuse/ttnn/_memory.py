"""Shapes, tiles, memory configs and tensor specs."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.ttnn import _enums
from tilefuse.ttnn._enums import (
    BufferType,
    DataType,
    Layout,
    ShardOrientation,
    TensorMemoryLayout,
    core_format,
    from_core,
    to_core,
)
from tilefuse.ttnn._grid import CoreRange, CoreRangeSet, as_range_set, core_ranges, range_set_from_core
from tilefuse.ttnn._lists import CopiedList
from tilefuse.ttnn._missing import PartlyEmulated, refuse

TILE_SIZE = 32
_FACE_SIZE = 16
BLOCK_TYPES = (DataType.BFLOAT8_B, DataType.BFLOAT4_B)


class Shape(PartlyEmulated):
    __slots__ = ("_sizes",)

    def __init__(self, shape: Iterable[int]) -> None:
        self._sizes = tuple(map(operator.index, shape))
        if not all(0 <= size < 2**32 for size in self._sizes):
            raise InvalidInput(f"Shape: each size must be from 0 to 2^32 - 1, not {list(self._sizes)}")

    @property
    def rank(self) -> int:
        return len(self._sizes)

    def to_rank(self, rank: int, /) -> Shape:
        dropped = max(self.rank - rank, 0)
        if math.prod(self._sizes[:dropped]) != 1:
            raise InvalidInput(f"to_rank: {self} has no leading axes of size 1 to drop for rank {rank}")
        return Shape((1,) * (rank - self.rank) + self._sizes[dropped:])

    def __len__(self) -> int:
        return len(self._sizes)

    def __getitem__(self, axis: int) -> int:
        return self._sizes[operator.index(axis)]

    def __iter__(self) -> Iterator[int]:
        return iter(self._sizes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape | list | tuple) and self._sizes == tuple(other)

    def __hash__(self) -> int:
        return hash(self._sizes)

    def __repr__(self) -> str:
        return f"Shape({list(self._sizes)})"


@dataclass
class Tile(PartlyEmulated):
    tile_shape: list[int]
    transpose_of_faces: bool

    def __init__(self, tile_shape: Sequence[int], transpose_tile: bool = False) -> None:
        self.tile_shape = list(tile_shape)
        self.transpose_of_faces = self.transpose_within_face = transpose_tile
        self.face_shape = [min(size, _FACE_SIZE) for size in tile_shape]
        self.num_faces = math.prod(tile_shape) // math.prod(self.face_shape)
        self.partial_face, self.narrow_tile = (int(size < TILE_SIZE) for size in tile_shape)

    def get_tile_size(self, dtype: DataType) -> int:
        exponent_bytes = max(self.num_faces * self.face_shape[0], _core.L1_ALIGNMENT) if dtype in BLOCK_TYPES else 0
        return math.prod(self.tile_shape) * _core.element_bits(core_format(dtype)) // 8 + exponent_bytes


def tile_of(rows: int) -> Tile:
    return Tile((rows, TILE_SIZE))


def standard_tile() -> Tile:
    return tile_of(TILE_SIZE)


def tile_rows(tile: Tile | None) -> int:
    tile = tile or standard_tile()
    if tile != tile_of(tile.tile_shape[0]):
        refuse(f"A tensor with narrow or transposed tiles, {tile},")
    return tile.tile_shape[0]


def tile_size(dtype: DataType) -> int:
    return _core.tile_bytes(core_format(dtype))


def element_size(dtype: DataType) -> int:
    if dtype in BLOCK_TYPES:
        raise InvalidInput(f"element_size: the elements of {dtype} share exponents; use tile_size")
    return _core.element_bits(core_format(dtype)) // 8


@dataclass
class ShardSpec(PartlyEmulated):
    grid: CoreRangeSet
    shape: list[int]
    orientation: ShardOrientation

    def __init__(self, grid: CoreRangeSet, shard_shape: Iterable[int], shard_orientation: ShardOrientation) -> None:
        self.grid, self.orientation = grid, shard_orientation
        self.shape = CopiedList("ShardSpec.shape", Shape(shard_shape))
        if len(self.shape) != 2:
            raise TypeError(f"a shard's shape is its height and width, not {self.shape}")

    def num_cores(self) -> int:
        return self.grid.num_cores()


@dataclass(frozen=True)
class MemoryConfig(PartlyEmulated):
    memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED
    buffer_type: BufferType = BufferType.DRAM
    shard_spec: ShardSpec | None = field(default=None, hash=False)

    @property
    def interleaved(self) -> bool:
        return self.memory_layout == TensorMemoryLayout.INTERLEAVED

    def is_sharded(self) -> bool:
        return not self.interleaved


DRAM_MEMORY_CONFIG = MemoryConfig()


def shard_counts(layout: TensorMemoryLayout, cores: CoreRangeSet, orientation: ShardOrientation) -> tuple[int, int]:
    """Shards down and across."""
    if layout == TensorMemoryLayout.BLOCK_SHARDED:
        size = cores.bounding_box().grid_size()
        return (size.y, size.x) if orientation == ShardOrientation.ROW_MAJOR else (size.x, size.y)
    return (cores.num_cores(), 1) if layout == TensorMemoryLayout.HEIGHT_SHARDED else (1, cores.num_cores())


def core_memory_config(config: Any) -> _core.MemoryConfig:
    """A MemoryConfig of either ttnn, for the C++ API."""
    if type(config).__name__ != "MemoryConfig":
        raise TypeError(f"expected a ttnn.MemoryConfig, not {type(config).__name__}")
    shard = config.shard_spec
    return _core.MemoryConfig(
        to_core(_enums.BUFFER_TYPES, config.buffer_type),
        to_core(_enums.MEMORY_LAYOUTS, config.memory_layout),
        shard
        and _core.ShardSpec(core_ranges(shard.grid), shard.shape, to_core(_enums.ORIENTATIONS, shard.orientation)),
    )


def memory_config_from_core(config: _core.MemoryConfig) -> MemoryConfig:
    shard_spec = None
    if (shard := config.shard) is not None:
        orientation = from_core(_enums.ORIENTATIONS, shard.orientation)
        shard_spec = ShardSpec(range_set_from_core(shard.grid), shard.shape, orientation)
    layout = from_core(_enums.MEMORY_LAYOUTS, config.memory_layout)
    return MemoryConfig(layout, from_core(_enums.BUFFER_TYPES, config.buffer_type), shard_spec)


@dataclass
class TensorSpec(PartlyEmulated):
    """After `layout` come `buffer_type, tile`, or else `memory_layout, shard_spec, buffer_type, tile`."""

    shape: Shape
    dtype: DataType
    layout: Layout
    memory_config: MemoryConfig
    tile: Tile

    def __init__(self, shape: Iterable[int], dtype: DataType, layout: Layout, *more: Any, **keywords: Any) -> None:
        def placement(
            memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED,
            shard_spec: ShardSpec | None = None,
            buffer_type: BufferType = BufferType.DRAM,
            tile: Tile | None = None,
        ) -> MemoryConfig:
            self.tile = tile_of(tile_rows(tile))
            return MemoryConfig(memory_layout, buffer_type, shard_spec)

        if more and isinstance(more[0], BufferType):
            more = (TensorMemoryLayout.INTERLEAVED, None, *more)
        self.shape, self.dtype, self.layout = Shape(shape), dtype, layout
        self.memory_config = placement(*more, **keywords)

    def height_sharded(
        self, grid: CoreRangeSet, orientation: ShardOrientation = ShardOrientation.ROW_MAJOR
    ) -> TensorSpec:
        return self._sharded(TensorMemoryLayout.HEIGHT_SHARDED, grid, orientation)

    def width_sharded(
        self, grid: CoreRangeSet, orientation: ShardOrientation = ShardOrientation.ROW_MAJOR
    ) -> TensorSpec:
        return self._sharded(TensorMemoryLayout.WIDTH_SHARDED, grid, orientation)

    def block_sharded(
        self, grid: CoreRange | CoreRangeSet, orientation: ShardOrientation = ShardOrientation.ROW_MAJOR
    ) -> TensorSpec:
        return self._sharded(TensorMemoryLayout.BLOCK_SHARDED, as_range_set(grid), orientation)

    def _sharded(self, layout: TensorMemoryLayout, grid: CoreRangeSet, orientation: ShardOrientation) -> TensorSpec:
        *outer, width = core_spec(self.shape, self.dtype, self.layout, tile=self.tile).padded_shape()
        units = tuple(self.tile.tile_shape) if self.layout == Layout.TILE else (1, 1)
        if self.layout == Layout.ROW_MAJOR and layout == TensorMemoryLayout.BLOCK_SHARDED:
            units = (1, _core.DRAM_ALIGNMENT // element_size(self.dtype))
        sizes, counts = (math.prod(outer), width), shard_counts(layout, grid, orientation)
        shape = [
            math.ceil(size / (count * unit)) * unit for size, count, unit in zip(sizes, counts, units, strict=True)
        ]
        shard = ShardSpec(grid, shape, orientation)
        return TensorSpec(self.shape, self.dtype, self.layout, layout, shard, self.memory_config.buffer_type, self.tile)


def core_spec(
    shape: Iterable[int],
    dtype: DataType,
    layout: Layout,
    memory_config: MemoryConfig | None = None,
    tile: Tile | None = None,
) -> _core.TensorSpec:
    memory = core_memory_config(memory_config or DRAM_MEMORY_CONFIG)
    rows = tile_rows(tile) if layout == Layout.TILE else TILE_SIZE
    return _core.TensorSpec(list(Shape(shape)), core_format(dtype), to_core(_enums.LAYOUTS, layout), memory, rows)
