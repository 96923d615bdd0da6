"""From the graph's outputs to the model's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import Operand, extents_of
from tilefuse.onnx_reader.context import Check
from tilefuse.onnx_reader.lengths import Count, Length
from tilefuse.onnx_reader.ports import Port


class Readout:
    """The graph gives the outputs that are not fixed, then the checks' scalars, and then the computed lengths."""

    def __init__(self) -> None:
        self.ports: list[Port] = []
        #: The outputs that depend on no input's values.
        self.fixed: dict[str, NDArray[Any]] = {}
        self._lengths: dict[str, dict[int, Length]] = {}
        self._checks: list[Check] = []
        self._counts: list[Count] = []

    def add(self, graph: _core.Graph, port: Port, x: Operand) -> None:
        lengths = {axis: each for axis, each in enumerate(extents_of(x)) if isinstance(each, Length)}
        self.ports.append(
            Port(port.name, x.shape, port.dtype, varying=tuple((at, str(x)) for at, x in lengths.items()))
        )
        if isinstance(x, np.ndarray):
            self.fixed[port.name] = x
        else:
            graph.output(port.name, x.value)
            self._lengths[port.name] = lengths

    def add_scalars(self, graph: _core.Graph, checks: Sequence[Check]) -> None:
        counts = (length.count for lengths in self._lengths.values() for length in lengths.values())
        self._checks, self._counts = list(checks), [count for count in dict.fromkeys(counts) if count.is_computed]
        values = [check.value for check in checks] + [count.value.value for count in self._counts]
        prefix = max((port.name for port in self.ports), key=len)  # so that no name is taken
        for number, value in enumerate(values):
            graph.output(f"{prefix} {number}", value)

    def outputs(
        self, arrays: Sequence[NDArray[np.float32]], dimensions: Mapping[str, int], *, is_computed: bool
    ) -> dict[str, NDArray[Any]]:
        """Cut to their real lengths. Unless the device has computed, nothing is checked, and counts are at capacity."""
        values, scalars = dict(zip(self._lengths, arrays, strict=False)), iter(arrays[len(self._lengths) :])
        for check in self._checks if is_computed else ():
            if failure := check.failure(next(scalars).item()):
                raise InvalidInput(failure)
        counts = {count: int(next(scalars) if is_computed else count.capacity or 0) for count in self._counts}
        for name, lengths in self._lengths.items():
            for axis, length in lengths.items():
                count = counts[length.count] if length.count.is_computed else dimensions[length.count.name]
                values[name] = values[name][(slice(None),) * axis + (slice(length.at(count)),)]
        with np.errstate(invalid="warn" if is_computed else "ignore"):
            return {port.name: (self.fixed | values)[port.name].astype(port.dtype, order="C") for port in self.ports}
