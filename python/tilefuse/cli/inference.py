"""The work of `tilefuse infer`."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import math
import zipfile
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse import _core
from tilefuse.cli.batch import Outcome, is_batch, run_jobs
from tilefuse.cli.input_files import GivenInputs, InputFiles, read_capacity
from tilefuse.cli.jobs import Job, plan_jobs, refuse_overwriting, with_its_folder
from tilefuse.cli.model_options import describe_backend, open_backend
from tilefuse.cli.progress import Progress
from tilefuse.cli.status import Status
from tilefuse.comparison import Comparison, Reference
from tilefuse.errors import InvalidInput
from tilefuse.files import replacing
from tilefuse.network import Network
from tilefuse.onnx_reader.capacity import sized_ports, split_capacity
from tilefuse.onnx_reader.model_file import ModelFile
from tilefuse.onnx_reader.ports import fix_shapes, input_ports, shape_text
from tilefuse.onnx_reader.reader import read
from tilefuse.session import Session
from tilefuse.text import printable
from tilefuse.vision.image_input import axes_of
from tilefuse.vision.output_picture import Grid, draw_outputs, grid_of
from tilefuse.vision.photo import Size, allow_large_photos
from tilefuse.vision.picture import save_picture

_LOGGED_STEPS = 10
#: The programs whose time depends on indices that others have computed.
_INDEXED = ("embedding", "grid_sample", "index_reduce")


def infer(arguments: argparse.Namespace, session: Session) -> Status:
    allow_large_photos()
    inference = _Inference(arguments, session)
    status = run_jobs(arguments, session, inference.jobs, inference)
    if arguments.compare and is_batch(arguments, inference.jobs):
        _show_worst(inference.jobs, session)
    if arguments.profile and arguments.skip_arithmetic and (indexed := inference.indexed_programs):
        print(f"Without arithmetic, {indexed} programs get meaningless indices, so their times may be far off.")
    if arguments.profile:
        print()
    return status


class _Inference:
    def __init__(self, arguments: argparse.Namespace, session: Session) -> None:
        self._arguments, self._session = arguments, session
        self._file = file = ModelFile(arguments.model)
        try:
            self._ports = input_ports(file.proto)
            self._inputs = InputFiles(arguments, self._ports)
        except InvalidInput:
            if not (arguments.fixed or arguments.capacity):
                _refuse_unsupported(file)
            raise
        self.jobs = plan_jobs(arguments, self._inputs.runs, ".npz")
        refuse_overwriting(arguments, self.jobs, [arguments.model, *self._inputs.common_paths, *file.weight_files])
        self._capacity = read_capacity(arguments.capacity, self._ports)
        self._dimensions = split_capacity(file.proto, self._ports, self._capacity)[0]
        #: The most in one run.
        self.indexed_programs = 0

    def read(self, job: Job) -> tuple[Hashable, GivenInputs]:
        """Inputs that differ only within a capacity have one shape."""
        given = self._inputs.read(job.inputs)
        return tuple(sized_ports(self._ports, given.shapes, given.fixed, self._dimensions)), given

    @contextlib.contextmanager
    def compiled(self, given: GivenInputs, progress: Progress) -> Iterator[Callable[[Job, GivenInputs], Outcome]]:
        arguments = self._arguments
        with contextlib.ExitStack() as stack:
            network = Network(
                self._file,
                given.shapes,
                arguments.precision,
                lambda: stack.enter_context(open_backend(arguments.backend, self._session)),
                progress.show,
                fixed=given.fixed,
                capacity=self._capacity,
                node_precision=dict(arguments.node_precision),
            )
            stack.callback(network.close)  # its tensors must go before their device does
            grids = _grids_of(network) if arguments.picture or arguments.picture_dir else {}
            is_alone = len(self.jobs) == 1
            runs = _Compiled(network, grids, self._session, progress, not arguments.skip_arithmetic, is_alone)
            if arguments.compare:
                progress.show("Loading ONNX Runtime", 0, None)
                runs.reference = Reference(self._file, network, arguments.threads)
            if is_alone:
                del self._file
            names = [program.name.partition(" ")[0] for program in network.programs()]
            self.indexed_programs = max(self.indexed_programs, sum(name in _INDEXED for name in names))
            yield runs.forward


@dataclasses.dataclass
class _Compiled:
    """The model, for one shape."""

    network: Network
    grids: Mapping[str, Grid]
    session: Session
    progress: Progress
    is_computed: bool
    #: With one run, the file and ONNX Runtime let go of their copies of the weights before it starts.
    is_alone: bool
    reference: Reference | None = None
    has_run: bool = False

    def forward(self, job: Job, given: GivenInputs) -> Outcome:
        network = self.network
        absent = [port for port in network.inputs if port.name not in given.arrays]
        inputs = given.arrays | {port.name: np.zeros(tuple(map(int, port.shape or ())), port.dtype) for port in absent}
        comparison = None
        if self.reference:
            self.progress.show("Running ONNX Runtime", 0, None)
            comparison = Comparison(self.reference, network, inputs | given.fixed)
        if self.is_alone:
            self.reference = None
        outputs = self._run(inputs, comparison)
        if job.out:
            _save(outputs, with_its_folder(job.out))
        if job.picture:
            save_picture(draw_outputs(outputs, self.grids, given.photo), with_its_folder(job.picture))
        lines = [
            *given.notes,
            *(_describe(name, values, self.is_computed) for name, values in outputs.items()),
            f"{len(network.nodes)} programs on {describe_backend(network.backend)}, {network.forward_seconds:.2f} s",
        ]
        fields = {}
        if comparison:
            comparison.finish(outputs)
            fields["comparison"] = {"outputs": _as_json(comparison.outputs), "layers": _as_json(comparison.layers)}
            lines += ["", str(comparison)]
        return Outcome("\n".join(lines), network.forward_seconds, fields)

    def _run(self, inputs: Mapping[str, NDArray[Any]], comparison: Comparison | None) -> dict[str, NDArray[Any]]:
        def count(stage: str, done: int, total: int | None) -> None:
            assert total is not None
            is_logged = done == total or done % math.ceil(total / _LOGGED_STEPS) == 0
            (self.progress.log if is_logged else self.progress.show)(stage, done, total)

        network, start = self.network, len(self.session.programs)
        if not isinstance(network.backend, _core.Emulator):
            if not self.has_run:
                network.run(inputs)  # ttnn compiles a kernel at its first launch
            self.session.programs += [{"name": program.name} for program in network.programs()]
        self.has_run = True
        try:
            with self.session.measuring_later():
                return network.run(inputs, progress=count, watch=comparison.watch if comparison else None)
        finally:
            for program, nodes in zip(self.session.programs[start:], network.nodes, strict=False):
                program.update(name=program["name"].partition(" ")[0], nodes=nodes)


def _show_worst(jobs: Sequence[Job], session: Session) -> None:
    """The comparison of a batch as a whole is that of its worst file."""

    def worst_error(job: Job) -> float:
        errors = [output["relative_rms"] for output in entries[job.index]["comparison"]["outputs"]]
        return max(math.inf if error is None else float(error) for error in errors)

    entries = session.fields["files"]
    if worst := max((job for job in jobs if "comparison" in entries[job.index]), key=worst_error, default=None):
        session.fields["comparison"] = entries[worst.index]["comparison"]
        print(f"The worst relative RMS error against ONNX Runtime is {worst_error(worst):.2e}, for {worst}")


def _refuse_unsupported(file: ModelFile) -> None:
    """Somebody who only tries whether a model runs should hear of its nodes before being asked for its inputs."""
    try:
        ports = fix_shapes(input_ports(file.proto), {})
    except InvalidInput:
        return
    read(file, ports, {}, {})


def _grids_of(network: Network) -> dict[str, Grid]:
    images = [(axes, port.shape) for port in network.inputs if port.shape and (axes := axes_of(port.shape))]
    seen = next((Size(int(shape[axes.index("H")]), int(shape[axes.index("W")])) for axes, shape in images), None)
    grids = {port.name: grid for port in network.outputs if (grid := grid_of(tuple(map(int, port.shape or ())), seen))}
    if not grids:
        raise InvalidInput(
            f"--picture has nothing to draw: none of {', '.join(map(str, network.outputs))} is shaped like an image"
        )
    return grids


def _save(outputs: Mapping[str, NDArray[Any]], path: Path) -> None:
    """As `numpy.savez` does, which cannot take every name as a keyword."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, values in outputs.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, allow_pickle=False)


def _describe(name: str, values: NDArray[Any], is_computed: bool) -> str:
    text = f"{printable(name)}: {values.dtype} {shape_text(values.shape)}"
    if not (is_computed and values.size and values.dtype.kind in "fiub"):
        return text
    position = [int(each) for each in np.unravel_index(values.argmax(), values.shape)]
    return f"{text}, from {float(values.min()):.4g} to {float(values.max()):.4g}, the largest at {position}"


def _as_json(records: Iterable[Any]) -> list[dict[str, Any]]:
    """JSON has no infinity."""
    fields = [dataclasses.asdict(record) for record in records]
    return [{key: None if value == math.inf else value for key, value in each.items()} for each in fields]
