"""What the translations of one model's nodes share."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.errors import InvalidInput

#: Larger constants are copied for each node that reads them, so that they need not stay on the host.
_MOST_SHARED_ELEMENTS = 2**20


@dataclass(frozen=True)
class Check:
    """A scalar that the device computes in each run, and the range outside which the run has failed."""

    value: _core.Value
    least: float
    most: float
    node: str
    problem: str

    def failure(self, value: float) -> str | None:
        is_inside = self.least <= value <= self.most
        return None if is_inside else f"node {self.node}: {self.problem.replace('{}', f'{value:.0f}')}"


def element_type(dtype: np.dtype[Any]) -> _core.ElementType:
    if dtype.kind == "b" or "int" in dtype.name:
        return _core.ElementType.Bool if dtype.kind == "b" else _core.ElementType.Integer
    # The smallest value of the one that is all exponent is below fp32's normal range, which the chip takes for zero.
    if "float" not in dtype.name or dtype.name == "float8_e8m0fnu":
        raise InvalidInput(f"tensors of {dtype.name} are not supported")
    return _core.ElementType.Float


class Context:
    def __init__(self, opset: int, capacities: Mapping[str, int]) -> None:
        self.graph, self.opset = _core.Graph(), opset
        self.checks: list[Check] = []
        #: Of the counts for which they are settled.
        self.capacities = dict(capacities)
        #: The nodes that count on fp32's rounding, at any precision.
        self.exact_nodes: set[str] = set()
        #: By the name of a tensor, the operator that has made it.
        self.makers: dict[str, str] = {}
        self._values: dict[Hashable, tuple[NDArray[Any], _core.Value]] = {}
        self._countings: dict[tuple[int, ...], NDArray[np.int64]] = {}

    def value_of(self, array: NDArray[Any]) -> _core.Value:
        """One value for each constant and each number, so that the graph can tell which nodes compute the same."""
        key = (array.dtype, array.shape, array.tobytes()) if array.size == 1 else id(array)
        if key in self._values:
            return self._values[key][1]
        value = self.graph.constant(np.asarray(array, np.float32, order="C"), element_type(array.dtype))
        if array.size <= _MOST_SHARED_ELEMENTS:
            self._values[key] = (array, value)
        return value

    def forget(self, array: object) -> None:
        self._values.pop(id(array), None)

    def counting(self, *shape: int) -> NDArray[np.int64]:
        """The elements' numbers, as one constant."""
        return self._countings.setdefault(shape, np.arange(np.prod(shape)).reshape(shape))
