"""Fused operations on the tensors of either ttnn, the stand-in or the real one."""

import builtins
from collections.abc import Callable
from typing import Any

from tilefuse._core import PreparedWeight
from tilefuse.ops._attention import attention, attention_from_qkv
from tilefuse.ops._catalogue import FUNCTIONS as _FUNCTIONS
from tilefuse.ops._linear import SplitOperand, linear, prepare_weight, split_operand

# These take or give prepared weights and split operands. All others are made from their C++ definitions.
__all__ = [
    "PreparedWeight",
    "SplitOperand",
    "attention",
    "attention_from_qkv",
    "linear",
    "prepare_weight",
    "split_operand",
]
__all__ += [name for name in _FUNCTIONS if not hasattr(builtins, name)]  # `import *` must not hide `sum` or `abs`


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _FUNCTIONS[name]


def __dir__() -> list[str]:
    return sorted({*__all__, *_FUNCTIONS})
