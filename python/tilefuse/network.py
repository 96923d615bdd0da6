"""An ONNX model, compiled to fused kernels."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from tilefuse import _core, interop
from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.capacity import Capacity, dimension_sizes, padded, sized_ports, split_capacity
from tilefuse.onnx_reader.model_file import ModelFile
from tilefuse.onnx_reader.node_names import by_node
from tilefuse.onnx_reader.ports import Port, check_names, fixed_arrays, input_ports
from tilefuse.onnx_reader.reader import read
from tilefuse.session import Session
from tilefuse.text import printable

#: Gets a stage's name, and how many of its steps are done and there are, if that is known.
Progress = Callable[[str, int, int | None], None]
Watch = Callable[[str, NDArray[np.float32]], None]


class Network:
    """What `compile` returns. Every run launches the same programs on the same memory."""

    def __init__(
        self,
        file: ModelFile,
        shapes: Mapping[str, Sequence[int]],
        precision: str,
        open_backend: Callable[[], _core.Backend],
        progress: Progress | None = None,
        truncation_gain: bool = True,
        *,
        fixed: Mapping[str, Any] | None = None,
        capacity: Capacity | None = None,
        node_precision: Mapping[str, str] | None = None,
    ) -> None:
        show = progress or (lambda stage, done, total: None)
        ports = input_ports(file.proto, is_fp32=precision == "precise" and not node_precision)
        constants = fixed_arrays(ports, fixed or {})
        self._fixed_names = list(constants)
        of_dimensions, of_tensors = split_capacity(file.proto, ports, capacity or {})
        #: Those that a run takes. Each has a `name`, a `dtype` and a `shape`, which is the largest if it is `varying`.
        self.inputs: list[Port] = sized_ports(ports, shapes, constants, of_dimensions)
        show("Reading the model", 0, None)
        reader = read(file, self.inputs, constants, of_tensors)
        self.outputs: list[Port] = reader.outputs
        #: For each tensor that depends on an input: the node that makes it, and the tensors that the node reads.
        self.lineage = reader.lineage
        #: The host's time for the last run, without `watch`.
        self.forward_seconds = 0.0
        self._readout = reader.readout
        self._sizes = dict.fromkeys(reader.dimensions, 1)
        if len(self._readout.fixed) == len(self.outputs):
            raise InvalidInput(f"cannot run {file.name}: none of its outputs depends on an input")
        precisions = by_node(node_precision or {}, {node for node, _ in self.lineage.values()})
        precisions |= dict.fromkeys(reader.exact_nodes, "precise")
        self.backend = open_backend()
        loading = functools.partial(show, "Loading weights")
        self._compiled: _core.Network | None = _core.Network(
            self.backend, reader.graph, precision, loading, truncation_gain, precisions
        )
        self._lock = threading.Lock()
        if isinstance(self.backend, _core.Emulator):
            show("Compiling kernels", 0, None)
            self.backend.precompile(self.programs())

    @property
    def _network(self) -> _core.Network:
        if self._compiled is None:
            raise InvalidInput("the network is closed")
        return self._compiled

    def programs(self) -> list[_core.Program]:
        """The launches of one run."""
        return self._network.programs()

    @property
    def nodes(self) -> list[list[str]]:
        """For each program, the names of the ONNX nodes that it stands for."""
        return self._network.origins

    @property
    def watched(self) -> list[str]:
        """The ONNX tensors that programs leave in memory, which `watch` gets."""
        return self._network.labels

    def close(self) -> None:
        """Frees its memory on the device now. It cannot run afterwards."""
        self._compiled = None

    def run(
        self, inputs: Mapping[str, Any], *, progress: Progress | None = None, watch: Watch | None = None
    ) -> dict[str, NDArray[Any]]:
        """Each output under its ONNX name, with the shape and dtype that the file declares.

        `watch(name, values)` gets each of the `watched` tensors as soon as it is made, padded to any capacity.
        """
        watching_seconds = 0.0

        def timed_watch(name: str, values: NDArray[np.float32]) -> None:
            nonlocal watching_seconds
            began = time.perf_counter()
            assert watch is not None
            watch(name, values)
            watching_seconds += time.perf_counter() - began

        with self._lock:
            started = time.perf_counter()
            self.write_inputs(inputs)
            self._network.launch(progress and functools.partial(progress, "Program"), watch and timed_watch)
            outputs = self.read_outputs()
            self.forward_seconds = time.perf_counter() - started - watching_seconds
        return outputs

    def write_inputs(self, inputs: Mapping[str, Any]) -> None:
        """The first of the three parts of `run`."""
        if again := [printable(name) for name in self._fixed_names if name in inputs]:
            raise InvalidInput(f"the input {', '.join(again)} was fixed at compile time, and a run cannot change it")
        check_names(self.inputs, inputs)
        if missing := [str(port) for port in self.inputs if port.name not in inputs]:
            raise InvalidInput(f"the input {', '.join(missing)} is missing")
        arrays = {port.name: port.checked(inputs[port.name]) for port in self.inputs}
        sizes = dimension_sizes(self.inputs, {name: array.shape for name, array in arrays.items()})
        values = [padded(port, arrays[port.name]) for port in self.inputs]
        self._network.write_inputs(values + [np.array(sizes[name], np.float32) for name in self._sizes])
        self._sizes.update(sizes)

    def launch(self) -> None:
        """The second. It moves nothing between the host and the device, so ttnn can capture it as a trace."""
        self._network.launch()

    def read_outputs(self) -> dict[str, NDArray[Any]]:
        """The third. It raises InvalidInput if the device has found an index or a length out of range."""
        is_computed = not (isinstance(self.backend, _core.Emulator) and self.backend.skips_tile_arithmetic)
        return self._readout.outputs(self._network.read_outputs(), self._sizes, is_computed=is_computed)


def compile(
    model: str | os.PathLike[str] | onnx.ModelProto,
    shapes: Mapping[str, Sequence[int]] | None = None,
    precision: str = "default",
    device: Any = None,
    *,
    fixed: Mapping[str, Any] | None = None,
    capacity: Capacity | None = None,
    node_precision: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    truncation_gain: bool = True,
) -> Network:
    """Compiles an ONNX model. What cannot run raises one InvalidInput that lists all of it.

    Args:
        model: a path, or a ModelProto with its weights loaded.
        shapes: by input name, for those whose dimensions the model leaves open.
        precision: "default", "precise" or "fast".
        device: of either ttnn. By default a new emulated board.
        fixed: by input name, values that never change. All that depends on them alone is computed now.
        capacity: by the name of an open dimension, the most that it may be; or by an input's, its largest shape.
        node_precision: by name, the nodes that have another precision. A `*` in a name stands for any text.
        truncation_gain: raises weights by the 0.28% that the matrix unit takes from a bf16 activation on average.
    """
    open_backend = Session.current().open_emulator if device is None else lambda: interop.backend_of(device)
    return Network(
        ModelFile(model),
        shapes or {},
        precision,
        open_backend,
        progress,
        truncation_gain,
        fixed=fixed,
        capacity=capacity,
        node_precision=node_precision,
    )
