"""Between the layout of a linear's features and that of attention's heads."""

from __future__ import annotations

from typing import Any

from tilefuse import _core
from tilefuse.interop import unwrap, wrap
from tilefuse.ops._arguments import count_of, memory_of


def split_heads(qkv: Any, num_heads: int, *, memory_config: Any = None) -> tuple[Any, Any, Any]:
    """`[B, S, 3*H*D]` to Q, K and V, each `[B, H, S, D]`. Takes tiled bf16, fp32 or Bfp8_b."""
    heads = count_of("split_heads", "num_heads", num_heads)
    query, key, value = _core.split_heads(unwrap(qkv), heads, memory_of(memory_config))
    return wrap(query, qkv), wrap(key, qkv), wrap(value, qkv)


def merge_heads(heads: Any, *, memory_config: Any = None) -> Any:
    """`[B, H, S, D]` to `[B, S, H*D]`. Takes tiled bf16, fp32 or Bfp8_b."""
    return wrap(_core.merge_heads(unwrap(heads), memory_of(memory_config)), heads)
