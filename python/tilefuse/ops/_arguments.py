"""From the operations' Python arguments to those of the C++ API."""

from __future__ import annotations

import operator
from typing import Any

from tilefuse import _core, interop
from tilefuse.errors import InvalidInput

_MOST_COUNT = 2**32 - 1


def memory_of(memory_config: Any) -> _core.MemoryConfig | None:
    return None if memory_config is None else interop.core_memory_config(memory_config)


def optional_tensor(tensor: Any) -> _core.Tensor | None:
    return None if tensor is None else interop.unwrap(tensor)


def count_of(operation: str, name: str, value: int) -> int:
    """An integer that fits the C++ API's counts. The operation checks it further."""
    if not 0 <= operator.index(value) <= _MOST_COUNT:
        raise InvalidInput(f"{operation}: {name} must be a positive 32-bit integer, but is {value}")
    return operator.index(value)
