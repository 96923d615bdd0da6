"""The linear in its four precisions, and the split operand of the two high ones."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tilefuse import _core
from tilefuse._core import PreparedWeight as PreparedWeight
from tilefuse.errors import InvalidInput
from tilefuse.interop import backend_of, core_fidelity, core_format, host_array, unwrap, wrap
from tilefuse.ops._arguments import count_of, memory_of, optional_tensor

_Parts = list[tuple[_core.Tensor, _core.Tensor | None]]


@dataclass(frozen=True)
class SplitOperand:
    """An activation as the terms that a `hilo` or `block` linear multiplies. `linear` takes it in place of `x`."""

    #: `[..., rows, columns]`. For `hilo`, bf16 `[x_hi, x_hi, x_lo]` for each part and then a tile of bias columns; for
    #: `block`, Bfp8_b `[x1, x2]` for each part. Each term is padded with zeros to whole tiles.
    tensor: Any
    core: _core.SplitOperand = field(repr=False)

    @classmethod
    def of(cls, operand: _core.SplitOperand, like: Any) -> SplitOperand:
        return cls(wrap(operand.tensor, like), operand)

    @property
    def precision(self) -> str:
        return self.core.precision


def prepare_weight(
    weight: Any,
    bias: Any = None,
    precision: str = "bf16",
    *,
    device: Any,
    memory_config: Any = None,
    part_widths: Sequence[int] = (),
) -> PreparedWeight:
    """Puts a weight on a device, as `linear` reads it.

    Args:
        weight: `[N, K]` on the host, as in PyTorch: a NumPy array, a torch tensor or a ttnn tensor.
        bias: `[N]`, `[1, N]` or None.
        precision: "bf16", "bfp8", "hilo" or "block".
        memory_config: by default DRAM.
        part_widths: the widths of the input's parts. It matters only if one but the last is no multiple of 32: the
            first `linear` on such parts otherwise reads the weight back and lays it out again.
    """
    matrix = host_array(weight)
    if matrix.ndim != 2:
        raise InvalidInput(f"prepare_weight: the weight must have 2 axes, but its shape is {list(matrix.shape)}")
    vector = None if bias is None else host_array(bias)
    if vector is not None and not (vector.shape[-1:] == matrix.shape[:1] and vector.size == len(matrix)):
        raise InvalidInput(f"prepare_weight: the bias must have shape [{len(matrix)}], but has {list(vector.shape)}")
    widths = [count_of("prepare_weight", "a part's width", width) for width in part_widths]
    return _core.prepare_weight(backend_of(device), matrix, vector, precision, memory_of(memory_config), widths)


def linear(
    x: Any,
    weight: PreparedWeight,
    skip: Any = None,
    activation: str | None = None,
    *,
    dtype: Any = None,
    math_fidelity: Any = None,
    memory_config: Any = None,
) -> Any:
    """`activation((x + skip) W^T + bias)`.

    Args:
        x: tiled `[..., rows, K]` in bf16, fp32 or Bfp8_b; a list of up to 8 parts along K; or a `SplitOperand`.
        weight: from `prepare_weight`.
        skip: a tensor as wide as all of `x`, or a list with a tensor or None for each part.
        activation: "relu", "silu", "gelu", "gelu_tanh" or "gelu_approximate".
        dtype: of the result; by default that of `x`, or fp32 for `hilo` and `block`.
        math_fidelity: for `bf16` and `bfp8`; by default HiFi2, or HiFi4 for an fp32 input.
        memory_config: of the result; by default as `x`.
    """
    if not isinstance(weight, PreparedWeight):
        raise TypeError(f"linear: the weight must come from prepare_weight, but is a {type(weight).__name__}")
    result_format = None if dtype is None else core_format(dtype)
    fidelity = None if math_fidelity is None else core_fidelity(math_fidelity)
    is_split = isinstance(x, SplitOperand)
    parts, whole_skip, like = _parts_of("linear", x.tensor if is_split else x, skip)
    if is_split and parts[0][1] is not None:
        whole_skip = parts[0][1]
    if is_split and weight.is_balanced:
        warnings.warn(
            "linear: this weight's columns differ much in size, and an operand that is split for block already may "
            "have lost the bits that the large ones need; pass the input itself, or use hilo",
            stacklevel=2,
        )
    options = _core.LinearOptions(whole_skip, activation, result_format, memory_of(memory_config), fidelity)
    return wrap(_core.linear(x.core, weight, options) if is_split else _core.linear(parts, weight, options), like)


def split_operand(x: Any, skip: Any = None, precision: str = "hilo", *, memory_config: Any = None) -> SplitOperand:
    """Builds the operand of a "hilo" or "block" linear once, for several linears or for another matrix product.

    `x` and `skip` are as for `linear`, in bf16 or fp32.
    """
    parts, whole_skip, like = _parts_of("split_operand", x, skip)
    return SplitOperand.of(_core.split_operand(parts, precision, whole_skip, memory_of(memory_config)), like)


def _parts_of(operation: str, x: Any, skip: Any) -> tuple[_Parts, _core.Tensor | None, Any]:
    """The parts with their own skips, the skip for all of them, and one of the caller's tensors."""
    parts = list(x) if isinstance(x, list | tuple) else [x]
    if not parts:
        raise InvalidInput(f"{operation}: x must have at least one part, but is an empty list")
    skips, whole_skip = (skip, None) if isinstance(skip, list | tuple) else ([None] * len(parts), skip)
    if len(skips) != len(parts):
        raise InvalidInput(
            f"{operation}: a list of skips must have {len(parts)} entries as x has, but has {len(skips)}"
        )
    pairs = [(unwrap(part), optional_tensor(own)) for part, own in zip(parts, skips, strict=True)]
    return pairs, optional_tensor(whole_skip), parts[0]
