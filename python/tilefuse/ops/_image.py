"""Images as whole uint8 RGB rows, to a network's first input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.interop import core_format, host_array, unwrap, wrap
from tilefuse.ops._arguments import count_of, memory_of

_PerChannel = float | Sequence[float]


def expand_image(
    rows: Any,
    channels: int = 16,
    mean: _PerChannel = 0.0,
    std: _PerChannel = 1.0,
    *,
    dtype: Any = None,
    memory_config: Any = None,
) -> Any:
    """Row-major uint8 `[..., W*3]` to row-major `[rows*W, channels]`, one page a pixel.

    Args:
        channels: 3 to 1,024; those after R, G and B are zero.
        mean, std: one value or three. A byte v, from 0 to 255, becomes `(v - mean) / std`, rounded to the nearest.
        dtype: bf16, which is the default, or fp32.
        memory_config: of the result, interleaved; by default as `rows`.
    """
    result = _core.expand_image(
        unwrap(rows),
        count_of("expand_image", "channels", channels),
        _per_channel("expand_image", "mean", mean),
        _per_channel("expand_image", "std", std),
        _core.DataFormat.Float16_b if dtype is None else core_format(dtype),
        memory_of(memory_config),
    )
    return wrap(result, rows)


def image_to_patches(
    rows: Any,
    patch_size: int,
    mean: _PerChannel = 0.0,
    std: _PerChannel = 1.0,
    *,
    leading_rows: int = 0,
    memory_config: Any = None,
) -> Any:
    """Row-major uint8 `[H, W*3]` or `[B, H, W*3]` to tiled bf16 `[B, leading_rows + patches, patch_size**2 * 3]`.

    Patches go row by row, and so do the pixels of each, with R, G and B together. Pixels past the last whole patch are
    left out. The leading rows, such as one for a class token, are zero. `mean` and `std` are as for `expand_image`.
    """
    result = _core.image_to_patches(
        unwrap(rows),
        count_of("image_to_patches", "patch_size", patch_size),
        count_of("image_to_patches", "leading_rows", leading_rows),
        _per_channel("image_to_patches", "mean", mean),
        _per_channel("image_to_patches", "std", std),
        memory_of(memory_config),
    )
    return wrap(result, rows)


def _per_channel(operation: str, name: str, value: _PerChannel) -> list[float]:
    values: list[float] = host_array(value, float).ravel().tolist()
    if len(values) not in (1, 3):
        raise InvalidInput(f"{operation}: {name} must have 1 or 3 values, but has {len(values)}")
    return values * (3 // len(values))
