"""Scaled dot-product attention whose scores never leave L1."""

from __future__ import annotations

from typing import Any

from tilefuse import _core
from tilefuse.interop import core_fidelity, unwrap, wrap
from tilefuse.ops._arguments import count_of, memory_of, optional_tensor
from tilefuse.ops._linear import SplitOperand


def attention(
    q: Any, k: Any, v: Any, mask: Any = None, scale: float | None = None, *, split: str | None = None, **options: Any
) -> Any:
    """`softmax(q k^T * scale + mask) v` with the heads merged, `[B, S, H*D]`.

    Args:
        q, k, v: `[B, H, S, D]` and twice `[B, H, keys, D]`, tiled, all in bf16, fp32 or Bfp8_b.
        mask: additive, `[B, H, S, keys]`, where each axis but the last may be 1 or absent. A query whose keys are all
            masked gives zeros.
        scale: by default `D ** -0.5`.
        split: "hilo" or "block" gives the result as the `SplitOperand` of a linear of that precision.
        precise: keeps about 20 bits of q, k, v and the weights in every product, and the scores in fp32.
        level_mask: subtracts each row's maximum from the mask, in a program before; on by default. A mask whose rows
            all peak near 0 can do without.
        truncation_gain: in fp32, raises the scale by what truncating q and k takes on average; on by default.
        truncate_scores: cuts the scaled scores to TF32 before the mask is added.
        approximate: uses the SFPU's approximate exponential and keeps the scores in bf16.
        share_exponentials: lets the planner give exponentials to cores that have no queries left; on by default.
        math_fidelity: by default HiFi4 for fp32, and otherwise HiFi2.
        memory_config: of the result; by default as `q`.
    """
    tensors = unwrap(q), unwrap(k), unwrap(v)
    settings = _options(mask, scale, **options)
    if split is None:
        return wrap(_core.attention(*tensors, settings), q)
    return SplitOperand.of(_core.split_attention(*tensors, split, settings), q)


def attention_from_qkv(
    qkv: Any, num_heads: int, mask: Any = None, scale: float | None = None, *, split: str | None = None, **options: Any
) -> Any:
    """`attention(*split_heads(qkv, num_heads), ...)`. Heads whose size is a multiple of 32 are read in place."""
    heads = count_of("attention", "num_heads", num_heads)
    settings = _options(mask, scale, **options)
    if split is None:
        return wrap(_core.attention_from_qkv(unwrap(qkv), heads, settings), qkv)
    return SplitOperand.of(_core.split_attention_from_qkv(unwrap(qkv), heads, split, settings), qkv)


def _options(
    mask: Any,
    scale: float | None,
    *,
    precise: bool = False,
    level_mask: bool = True,
    truncation_gain: bool = True,
    truncate_scores: bool = False,
    approximate: bool = False,
    share_exponentials: bool = True,
    math_fidelity: Any = None,
    memory_config: Any = None,
) -> _core.AttentionOptions:
    fidelity = None if math_fidelity is None else core_fidelity(math_fidelity)
    return _core.AttentionOptions(
        optional_tensor(mask),
        scale,
        truncate_scores,
        approximate,
        fidelity,
        memory_of(memory_config),
        share_exponentials,
        precise,
        level_mask,
        truncation_gain,
    )
