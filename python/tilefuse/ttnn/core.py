"""The helpers of `ttnn.core`: rounding, and memory configs that shard a tensor evenly."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NoReturn

from tilefuse.errors import InvalidInput
from tilefuse.ttnn._enums import BufferType, ShardOrientation, ShardStrategy, TensorMemoryLayout
from tilefuse.ttnn._grid import CoreGrid, CoreRange, CoreRangeSet
from tilefuse.ttnn._memory import TILE_SIZE, MemoryConfig, ShardSpec, shard_counts
from tilefuse.ttnn._missing import refuse_attribute

#: A grid, a set of cores, or a grid and a shorter row below it.
ShardCores = CoreGrid | CoreRangeSet | Sequence[CoreGrid]


def divup(a: int, b: int) -> int:
    return -(-a // b)


def roundup(a: int, b: int) -> int:
    return divup(a, b) * b


def create_sharded_memory_config(
    shape: Iterable[int],
    core_grid: ShardCores,
    strategy: ShardStrategy,
    orientation: ShardOrientation | None = None,
    use_height_and_width_as_shard_shape: bool = False,
) -> MemoryConfig:
    """Shards in L1 that divide the tensor exactly."""
    orientation = orientation or ShardOrientation.ROW_MAJOR
    config = create_sharded_memory_config_(shape, core_grid, strategy, orientation, use_height_and_width_as_shard_shape)
    if not use_height_and_width_as_shard_shape:
        if not isinstance(core_grid, CoreGrid):
            raise InvalidInput("create_sharded_memory_config: with a CoreRangeSet, `shape` must be the shard's shape")
        rows, columns = _as_matrix(shape)
        down, across = shard_counts(config.memory_layout, _cores_of(core_grid), orientation)
        if rows % down or columns % across:
            raise InvalidInput(
                f"create_sharded_memory_config: {rows} x {columns} does not divide into {down} x {across} shards"
            )
    return config


def create_sharded_memory_config_(
    shape: Iterable[int],
    core_grid: ShardCores,
    strategy: ShardStrategy | TensorMemoryLayout,
    orientation: ShardOrientation,
    use_height_and_width_as_shard_shape: bool = False,
    tile_layout: bool = False,
) -> MemoryConfig:
    """Shards in L1, of which the last ones may be partly empty."""
    layout = TensorMemoryLayout[f"{strategy.name}_SHARDED"] if isinstance(strategy, ShardStrategy) else strategy
    cores = _cores_of(core_grid)
    if use_height_and_width_as_shard_shape:
        *_, height, width = shape
        if orientation == ShardOrientation.COL_MAJOR:
            height, width = width, height
    else:
        rows, columns = _as_matrix(shape)
        down, across = shard_counts(layout, cores, orientation)
        height, width = divup(rows, down), divup(columns, across)
        if tile_layout and layout == TensorMemoryLayout.BLOCK_SHARDED:
            height = roundup(height, TILE_SIZE)
    return MemoryConfig(layout, BufferType.L1, ShardSpec(cores, (height, width), orientation))


def _as_matrix(shape: Iterable[int]) -> tuple[int, int]:
    *outer, columns = shape
    return math.prod(outer), columns


def _cores_of(cores: ShardCores) -> CoreRangeSet:
    if isinstance(cores, CoreRangeSet):
        return cores
    if isinstance(cores, CoreGrid):
        return CoreRangeSet([CoreRange((0, 0), (cores.x - 1, cores.y - 1))])
    grid, last_row = cores
    return CoreRangeSet([*_cores_of(grid).ranges(), CoreRange((0, grid.y), (last_row.x - 1, grid.y))])


def __getattr__(name: str) -> NoReturn:
    refuse_attribute("ttnn.core", name)
