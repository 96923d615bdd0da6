"""Normalisations along the last axis of a tiled bf16 or fp32 tensor."""

from __future__ import annotations

from typing import Any

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.interop import unwrap, wrap
from tilefuse.ops._arguments import count_of, memory_of, optional_tensor


def layernorm(
    x: Any,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-6,
    *,
    memory_config: Any = None,
    cores_per_row: int | None = None,
) -> Any:
    """LayerNorm of `x`, `[..., W]` with W up to 16,384. `weight` and `bias` are tiled `[1, W]`, or both None.

    `cores_per_row` says how many cores share a tile row, in place of the planner's choice.
    """
    cores = None if cores_per_row is None else count_of("layernorm", "cores_per_row", cores_per_row)
    options = _core.LayerNormOptions(eps, memory_of(memory_config), None, cores)
    return wrap(_core.layernorm(unwrap(x), *_parameters("layernorm", weight, bias), options), x)


def add_layernorm(
    x: Any,
    residual: Any,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-6,
    *,
    memory_config: Any = None,
    sum_memory_config: Any = None,
    cores_per_row: int | None = None,
) -> tuple[Any, Any]:
    """`z = x + residual` and `layernorm(z)`, from one program. Unless told otherwise, `z` goes where the norm does."""
    cores = None if cores_per_row is None else count_of("add_layernorm", "cores_per_row", cores_per_row)
    options = _core.LayerNormOptions(eps, memory_of(memory_config), memory_of(sum_memory_config), cores)
    total, norm = _core.add_layernorm(unwrap(x), unwrap(residual), *_parameters("add_layernorm", weight, bias), options)
    return wrap(total, x), wrap(norm, x)


def softmax(x: Any, scale: float = 1.0, mask: Any = None, *, memory_config: Any = None) -> Any:
    """`softmax(x * scale + mask)`. The mask is as wide as `x` and broadcasts to it. A row masked whole gives zeros."""
    return wrap(_core.softmax(unwrap(x), scale, optional_tensor(mask), memory_of(memory_config)), x)


def _parameters(operation: str, weight: Any, bias: Any) -> tuple[_core.Tensor | None, _core.Tensor | None]:
    if (weight is None) != (bias is None):
        missing = "weight" if weight is None else "bias"
        raise InvalidInput(f"{operation}: give both a weight and a bias or neither, but only the {missing} is None")
    return optional_tensor(weight), optional_tensor(bias)
