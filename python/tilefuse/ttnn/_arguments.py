"""Kernel arguments: lists of 32-bit words, for each core or for a tensor."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from tilefuse import _core
from tilefuse.ttnn._grid import CoreCoord, Position
from tilefuse.ttnn._tensor import Tensor


def word(value: Any, what: str) -> int:
    """Refuses what ttnn refuses, as a script that passed it would fail on a card."""
    if not hasattr(value, "__index__") or not 0 <= (number := operator.index(value)) < 2**32:
        raise TypeError(f"{what} takes integers from 0 to 2^32 - 1, not {value!r}")
    return int(number)


def words(values: Iterable[Any], what: str) -> list[int]:
    return [word(value, what) for value in values]


class RuntimeArgs:
    """Each core's arguments, as `args[x][y]` by logical core."""

    def __init__(self) -> None:
        self._by_core: dict[CoreCoord, list[int]] = {}

    def __getitem__(self, x: int) -> RuntimeArgsColProxy:
        return RuntimeArgsColProxy(self._by_core, x)

    def __len__(self) -> int:
        return len(self._by_core)

    def __iter__(self) -> Iterator[tuple[CoreCoord, list[int]]]:
        return iter(self._by_core.items())

    def append(self, coord: Position, values: Iterable[int]) -> None:
        self._by_core[CoreCoord(coord)] = words(values, "runtime_args")

    def get(self, idx: int) -> tuple[CoreCoord, list[int]]:
        return self.to_list()[idx]

    def to_list(self) -> list[tuple[CoreCoord, list[int]]]:
        return list(self)

    def clear(self) -> None:
        self._by_core.clear()


class RuntimeArgsColProxy:
    """One column of a RuntimeArgs."""

    def __init__(self, by_core: dict[CoreCoord, list[int]], x: int) -> None:
        self._by_core, self._x = by_core, x

    def __getitem__(self, y: int) -> list[int]:
        core = CoreCoord(self._x, y)
        if core not in self._by_core:
            raise IndexError(f"core {core} has no runtime arguments")
        return self._by_core[core]

    def __setitem__(self, y: int, values: Iterable[int]) -> None:
        self._by_core[CoreCoord(self._x, y)] = words(values, "runtime_args")

    def extend(self, y: int, values: Iterable[int]) -> None:
        self._by_core.setdefault(CoreCoord(self._x, y), []).extend(words(values, "runtime_args"))

    def append(self, y: int, value: int) -> None:
        self.extend(y, [value])


def copy_runtime_args(pairs: Iterable[Any]) -> RuntimeArgs:
    copy = RuntimeArgs()
    for x, entry in enumerate(pairs):
        if len(entry) == 2 and isinstance(entry[0], CoreCoord | tuple):
            copy.append(*entry)
        elif all(isinstance(values, list) for values in entry):  # as until 2025: a list indexed by x, then by y
            for y, values in enumerate(entry):
                if values:
                    copy.append(CoreCoord(x, y), values)
        else:
            raise TypeError(f"runtime_args takes a ttnn.RuntimeArgs or pairs of a CoreCoord and a list, not {entry!r}")
    return copy


class TensorAccessorArgs:
    """What a kernel's `TensorAccessorArgs` reads."""

    def __init__(self, tensor: Tensor) -> None:
        on_device = tensor.on_device()
        self._compile_time_args = _core.PageMap(on_device.spec, on_device.backend().board()).accessor_args()

    def get_compile_time_args(self) -> list[int]:
        return list(self._compile_time_args)

    def get_common_runtime_args(self) -> list[int]:
        """Empty: everything is known at compile time."""
        return []
